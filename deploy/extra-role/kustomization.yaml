# For an installation of the Go API that has only changed its image. Name its namespace with `kubectl -n`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - role.yaml
  - ../api/install-key
