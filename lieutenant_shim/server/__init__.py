"""This package has what the processes that listen share: gunicorn, request bodies, probes and metrics."""
