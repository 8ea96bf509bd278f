# Keeps an uninstall or a prune from deleting the fleet. deploy/controller includes it. See docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - policy.yaml
components:
  - marks
