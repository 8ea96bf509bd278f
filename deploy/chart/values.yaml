image:
  # No registry has the image, so name the one that you pushed it to.
  repository: lieutenant-shim
  # The default is the chart's appVersion. A digest beats a tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The variables of all three programs, such as API_HOST and DEFAULT_API_SECRET_REF_NAME. See docs/configuration.md.
env: {}

# These go on every object and pod.
commonLabels: {}

# Each of the three programs takes the same settings.
api:
  replicaCount: 1
  # These are merged into the requests and limits of deploy/api.
  resources: {}
  # Entries of the container's `env`, for this program alone.
  extraEnv: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
controller:
  replicaCount: 1
webhook:
  replicaCount: 2

rbac:
  # Turn this off to bring the programs' Roles and bindings yourself.
  create: true

access:
  # Make an account and a token for each tenant and cluster. Leave this off beside the operator, which makes its own.
  enabled: false

library:
  # Install the shipped TenantTemplates, apart from `default` and `unmanaged`, which name your Git server.
  enabled: false
  # Your own TenantTemplates, each a manifest or the text of a file: --set-file library.extra.default=default.yaml
  # Helm does not render them. One replaces a shipped template of the same name.
  extra: {}

ingress:
  enabled: false
  className: ""
  annotations: {}
  host: ""
  tls:
    # Turn this off only if TLS ends in front of the Ingress, since every request carries a token.
    enabled: true
    secretName: lieutenant-shim-tls

serviceMonitor:
  # This needs the Prometheus Operator's CRDs.
  enabled: false
  # The labels by which your Prometheus selects it.
  labels: {}

alerts:
  # A PrometheusRule with the alerts of docs/monitoring.md. They expect the jobs that the ServiceMonitor makes.
  enabled: false
  labels: {}
