# Everything, for a cluster without the Lieutenant Operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lieutenant
resources:
  - namespace.yaml
  - ../crds
  - ../beside-operator
components:
  - ../guard/marks
