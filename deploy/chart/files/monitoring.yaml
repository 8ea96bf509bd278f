# Generated from deploy/monitoring by `./dev generate`. Do not edit.
- apiVersion: monitoring.coreos.com/v1
  kind: PrometheusRule
  metadata:
    labels:
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim
    namespace: RELEASE-NAMESPACE
  spec:
    groups:
    - name: lieutenant-shim-programs
      rules:
      - alert: LieutenantShimApiAway
        annotations:
          description: Steward and Commodore cannot reach Lieutenant. Look at the pods of lieutenant-shim.
          summary: No replica of the API answers.
        expr: |
          group by (namespace) (up{job=~"lieutenant-shim(-controller|-webhook)?"})
            unless on (namespace) up{job="lieutenant-shim"} == 1
          or absent(up{job=~"lieutenant-shim(-controller|-webhook)?"})
        for: 5m
        labels:
          severity: critical
      - alert: LieutenantShimApiFailing
        annotations:
          description: Its log gives the reason for each 503.
          summary: The API fails {{ $value | humanizePercentage }} of its requests.
        expr: |
          sum by (namespace) (rate(lieutenant_shim_http_requests_total{status=~"5..", status!="501",
            route!~"/(healthz|readyz|metrics)"}[5m]))
          / sum by (namespace) (rate(lieutenant_shim_http_requests_total{route!~"/(healthz|readyz|metrics)"}[5m]))
          > 0.05
        for: 10m
        labels:
          severity: critical
      - alert: LieutenantShimWebhookAway
        annotations:
          description: Tenants and clusters cannot be written. Look at the pods of lieutenant-shim-webhook.
          summary: No replica of the webhook is ready.
        expr: |
          group by (namespace) (up{job=~"lieutenant-shim(-controller|-webhook)?"})
            unless on (namespace) lieutenant_shim_ready{job="lieutenant-shim-webhook"} == 1
        for: 5m
        labels:
          severity: critical
      - alert: LieutenantShimWebhookFailing
        annotations:
          description: Those writes are refused. Its log gives the reason.
          summary: The webhook cannot review writes.
        expr: sum by (namespace) (rate(lieutenant_shim_admissions_total{outcome="failed"}[5m])) > 0
        for: 10m
        labels:
          severity: critical
      - alert: LieutenantShimNoLeader
        annotations:
          description: Nothing is provisioned or repaired. Look at the pods of lieutenant-shim-controller.
          summary: No controller is at work.
        expr: |
          group by (namespace) (up{job=~"lieutenant-shim(-controller|-webhook)?"})
            unless on (namespace) (lieutenant_shim_leader == 1 and lieutenant_shim_ready == 1)
        for: 5m
        labels:
          severity: critical
      - alert: LieutenantShimBacklog
        annotations:
          description: Changes take effect late. Look at its CPU, and in its log for throttling.
          summary: The controller has {{ $value }} reconciles waiting.
        expr: max by (namespace) (lieutenant_shim_backlog and lieutenant_shim_leader == 1) > 10
        for: 30m
        labels:
          severity: warning
      - alert: LieutenantShimReconcilesFailing
        annotations:
          description: Its log names the object and the reason.
          summary: The controller keeps failing to reconcile a {{ $labels.kind }}.
        expr: sum by (namespace, kind) (rate(lieutenant_shim_reconciles_total{result="error"}[5m])) > 0
        for: 15m
        labels:
          severity: warning
    - name: lieutenant-shim-fleet
      rules:
      - alert: LieutenantShimObjectsInvalid
        annotations:
          description: lieutenant-shim status -n {{ $labels.namespace }} gives each one's reason.
          summary: Tenants or clusters are invalid.
        expr: |
          max by (namespace) (lieutenant_shim_objects{state="invalid"}
            and ignoring (template, state) lieutenant_shim_leader == 1) > 0
        for: 15m
        labels:
          severity: warning
      - alert: LieutenantShimObjectsIncomplete
        annotations:
          description: lieutenant-shim doctor -n {{ $labels.namespace }} names them.
          summary: Tenants or clusters wait for a template, a tenant, an input or a repository.
        expr: |
          max by (namespace) (lieutenant_shim_objects{state="waiting"}
            and ignoring (template, state) lieutenant_shim_leader == 1) > 0
          or max by (namespace) (lieutenant_shim_clusters{phase=~"incomplete|no-repository"}) > 0
        for: 1h
        labels:
          severity: warning
      - alert: LieutenantShimObjectsBehind
        annotations:
          description: lieutenant-shim rollout -n {{ $labels.namespace }} shows what would change.
          summary: Tenants or clusters have been behind their templates for a week.
        expr: |
          max by (namespace) (lieutenant_shim_objects{state="behind"}
            and ignoring (template, state) lieutenant_shim_leader == 1) > 0
        for: 7d
        labels:
          severity: info
      - alert: LieutenantShimInstancesFailed
        annotations:
          description: kubectl -n {{ $labels.namespace }} get rti gives each one's reason.
          summary: '{{ $value }} instances of {{ $labels.template }} have failed.'
        expr: max by (namespace, template) (lieutenant_shim_instances{state="failed"}) > 0
        for: 15m
        labels:
          severity: warning
      - alert: LieutenantShimLeftovers
        annotations:
          description: kubectl -n {{ $labels.namespace }} get rti names the objects.
          summary: '{{ $value }} instances of {{ $labels.template }} keep objects that are no longer wanted.'
        expr: max by (namespace, template) (lieutenant_shim_leftover_instances) > 0
        for: 1d
        labels:
          severity: info
      - alert: LieutenantShimClustersSilent
        annotations:
          description: lieutenant-shim get clusters -n {{ $labels.namespace }} --where phase=silent names them.
          summary: '{{ $value }} clusters have not reported for an hour.'
        expr: max by (namespace) (lieutenant_shim_clusters{phase="silent"}) > 0
        for: 15m
        labels:
          severity: warning
- apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata:
    labels:
      app.kubernetes.io/name: lieutenant-shim
    name: lieutenant-shim
    namespace: RELEASE-NAMESPACE
  spec:
    endpoints:
    - port: http
    - port: metrics
    - port: https
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
    selector:
      matchLabels:
        app.kubernetes.io/name: lieutenant-shim
