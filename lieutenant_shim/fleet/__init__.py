"""This package holds what can be done to tenants and clusters, on either store and apart from HTTP."""
