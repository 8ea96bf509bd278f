"""The web console shows the fleet as pages under /ui. It calls `fleet` as the API does, and has no rules of its own."""
