# The TenantTemplates that `kubectl apply --namespace lieutenant -k` applies. Those that name a Git server are
# added by `lieutenant-shim init`. A subfolder is applied on its own, and tests/ never.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  # Compiling
  - compile-pipeline.yaml
  # Stages
  - production.yaml
  - sandbox.yaml
  - customer.yaml
  # Clouds
  - aws.yaml
  - azure.yaml
  - gcp.yaml
  - exoscale.yaml
  - cloudscale.yaml
  # Distributions
  - eks.yaml
  - gke.yaml
  - aks.yaml
  - openshift-exoscale.yaml
  - openshift4.yaml
  - k3s.yaml
  - rke2.yaml
  # Service levels, release channels and maintenance windows
  - best-effort.yaml
  - guaranteed-availability.yaml
  - channel-stable.yaml
  - channel-fast.yaml
  - maintenance-monday.yaml
  - maintenance-tuesday.yaml
