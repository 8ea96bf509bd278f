# Marks what an uninstall must leave: the label is for the guard, and the annotations are for Flux and Argo CD.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Namespace|CustomResourceDefinition}
    patch: &marks |
      kind: Any
      metadata:
        name: any
        labels:
          lieutenant-shim.dev/keep: "true"
        annotations:
          kustomize.toolkit.fluxcd.io/prune: disabled
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
  - target: {name: lieutenant-shim-guard}
    patch: *marks
  # Customers' tokens outlive an uninstall, so the policy that limits them does too.
  - target: {name: lieutenant-shim-cluster-self-edits}
    patch: |
      kind: Any
      metadata:
        name: any
        finalizers: [lieutenant-shim.dev/keep]
        annotations:
          kustomize.toolkit.fluxcd.io/prune: disabled
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
