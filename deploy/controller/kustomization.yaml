# The controller. Project Syn's CRDs must be installed too, by the operator or from ../crds.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lieutenant
resources:
  - crds.yaml
  - rbac.yaml
  - deployment.yaml
  - service.yaml
  - ../policy
  - ../guard
components:
  - ../guard/marks
