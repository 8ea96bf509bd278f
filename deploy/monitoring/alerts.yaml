# docs/monitoring.md says what to do about each alert. The rules hold in every namespace, so one copy is enough.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: lieutenant-shim
spec:
  groups:
    - name: lieutenant-shim-programs
      rules:
        # A program without pods has no series at all. The others' series say in which namespace it is missed.
        - alert: LieutenantShimApiAway
          expr: |
            group by (namespace) (up{job=~"lieutenant-shim(-controller|-webhook)?"})
              unless on (namespace) up{job="lieutenant-shim"} == 1
            or absent(up{job=~"lieutenant-shim(-controller|-webhook)?"})
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica of the API answers.
            description: Steward and Commodore cannot reach Lieutenant. Look at the pods of lieutenant-shim.

        # The probes would dilute the share. A 501 is the usual answer of /inventory.
        - alert: LieutenantShimApiFailing
          expr: |
            sum by (namespace) (rate(lieutenant_shim_http_requests_total{status=~"5..", status!="501",
              route!~"/(healthz|readyz|metrics)"}[5m]))
            / sum by (namespace) (rate(lieutenant_shim_http_requests_total{route!~"/(healthz|readyz|metrics)"}[5m]))
            > 0.05
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: The API fails {{ $value | humanizePercentage }} of its requests.
            description: Its log gives the reason for each 503.

        - alert: LieutenantShimWebhookAway
          expr: |
            group by (namespace) (up{job=~"lieutenant-shim(-controller|-webhook)?"})
              unless on (namespace) lieutenant_shim_ready{job="lieutenant-shim-webhook"} == 1
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica of the webhook is ready.
            description: Tenants and clusters cannot be written. Look at the pods of lieutenant-shim-webhook.

        - alert: LieutenantShimWebhookFailing
          expr: sum by (namespace) (rate(lieutenant_shim_admissions_total{outcome="failed"}[5m])) > 0
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: The webhook cannot review writes.
            description: Those writes are refused. Its log gives the reason.

        # A leader that cannot watch does no work either.
        - alert: LieutenantShimNoLeader
          expr: |
            group by (namespace) (up{job=~"lieutenant-shim(-controller|-webhook)?"})
              unless on (namespace) (lieutenant_shim_leader == 1 and lieutenant_shim_ready == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No controller is at work.
            description: Nothing is provisioned or repaired. Look at the pods of lieutenant-shim-controller.

        # A replica that stands by has a backlog too.
        - alert: LieutenantShimBacklog
          expr: max by (namespace) (lieutenant_shim_backlog and lieutenant_shim_leader == 1) > 10
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: The controller has {{ $value }} reconciles waiting.
            description: Changes take effect late. Look at its CPU, and in its log for throttling.

        - alert: LieutenantShimReconcilesFailing
          expr: sum by (namespace, kind) (rate(lieutenant_shim_reconciles_total{result="error"}[5m])) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The controller keeps failing to reconcile a {{ $labels.kind }}.
            description: Its log names the object and the reason.

    # A former leader keeps its last counts of objects, so only the leader's are taken.
    - name: lieutenant-shim-fleet
      rules:
        - alert: LieutenantShimObjectsInvalid
          expr: |
            max by (namespace) (lieutenant_shim_objects{state="invalid"}
              and ignoring (template, state) lieutenant_shim_leader == 1) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Tenants or clusters are invalid.
            description: lieutenant-shim status -n {{ $labels.namespace }} gives each one's reason.

        - alert: LieutenantShimObjectsIncomplete
          expr: |
            max by (namespace) (lieutenant_shim_objects{state="waiting"}
              and ignoring (template, state) lieutenant_shim_leader == 1) > 0
            or max by (namespace) (lieutenant_shim_clusters{phase=~"incomplete|no-repository"}) > 0
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: Tenants or clusters wait for a template, a tenant, an input or a repository.
            description: lieutenant-shim doctor -n {{ $labels.namespace }} names them.

        - alert: LieutenantShimObjectsBehind
          expr: |
            max by (namespace) (lieutenant_shim_objects{state="behind"}
              and ignoring (template, state) lieutenant_shim_leader == 1) > 0
          for: 7d
          labels: {severity: info}
          annotations:
            summary: Tenants or clusters have been behind their templates for a week.
            description: lieutenant-shim rollout -n {{ $labels.namespace }} shows what would change.

        - alert: LieutenantShimInstancesFailed
          expr: max by (namespace, template) (lieutenant_shim_instances{state="failed"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} instances of {{ $labels.template }} have failed."
            description: kubectl -n {{ $labels.namespace }} get rti gives each one's reason.

        - alert: LieutenantShimLeftovers
          expr: max by (namespace, template) (lieutenant_shim_leftover_instances) > 0
          for: 1d
          labels: {severity: info}
          annotations:
            summary: "{{ $value }} instances of {{ $labels.template }} keep objects that are no longer wanted."
            description: kubectl -n {{ $labels.namespace }} get rti names the objects.

        # Each replica of the API counts all clusters.
        - alert: LieutenantShimClustersSilent
          expr: max by (namespace) (lieutenant_shim_clusters{phase="silent"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} clusters have not reported for an hour."
            description: lieutenant-shim get clusters -n {{ $labels.namespace }} --where phase=silent names them.
