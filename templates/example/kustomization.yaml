# Repositories on a made-up Git server, with which the embedded store works with no setup. Apply these only where
# there is no real tenant. `lieutenant-shim init` writes the two templates for your own server.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - default.yaml
  - unmanaged.yaml
