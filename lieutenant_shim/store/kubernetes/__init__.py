"""The Kubernetes store keeps the objects as custom resources.

The client library supplies configuration and transport; the rest is raw JSON.
"""
