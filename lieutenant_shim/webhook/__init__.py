"""The admission webhook is the road to `complete` for objects that come from kubectl or GitOps."""
