"""This package fills tenants and clusters from templates. It is pure, and `complete.py` is where to start reading."""
