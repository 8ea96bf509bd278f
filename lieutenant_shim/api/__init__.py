"""This package is the HTTP API. A handler parses the request, calls one function in `fleet`, and answers."""
