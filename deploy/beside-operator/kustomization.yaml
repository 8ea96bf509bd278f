# For the namespace that the Lieutenant Operator watches. That namespace and the syn.tools CRDs stay the operator's.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lieutenant
resources:
  - ../api
  - ../controller
  - ../webhook
patches:
  # The API and the controller each bring the policy, and one is enough.
  - target: {name: lieutenant-shim-cluster-self-edits-api}
    patch: '{$patch: delete, kind: Any, metadata: {name: any}}'
