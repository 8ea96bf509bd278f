apiVersion: lieutenant-shim.dev/v1alpha1
kind: Activity
metadata:
  name: cluster.c-moss
  annotations:
    lieutenant-shim.dev/last-seen: "2026-01-31T12:05:00Z"
  ownerReferences:
    - {apiVersion: syn.tools/v1alpha1, kind: Cluster, name: c-moss, uid: OWNER}
history:
  - time: "2026-01-31T12:00:00Z"
    user: alice
    via: api
    version: "7"
    changes:
      - {field: spec.facts.workers, old: "3", new: "7"}
      - {field: spec.enableCompilePipeline, new: true}
      - {field: spec.gitHostKeys, old: git.example.com ssh-..., shortened: true}
    omitted: 2
