"""This package measures the service side by side with the API server and the Go API. Run it with `./dev bench`."""
