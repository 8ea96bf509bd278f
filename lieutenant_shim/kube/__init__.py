"""This package connects to Kubernetes, calls it and watches it. It knows nothing of tenants."""
