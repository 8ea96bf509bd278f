# Tenant, Cluster and TenantTemplate, for a cluster where the Lieutenant Operator does not define them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - syn.tools.yaml
components:
  - ../guard/marks
