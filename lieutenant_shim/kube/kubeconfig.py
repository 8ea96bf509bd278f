"""This module tells where the Kubernetes configuration comes from, without loading the `kubernetes` package."""

import os

from lieutenant_shim.settings import Settings

HOME = "~/.kube/config"
POD = "KUBERNETES_SERVICE_HOST"


def source(settings: Settings) -> str:
    """Return where the configuration comes from, in the words that the user would look for."""
    if settings.kubeconfig:
        return f"--kubeconfig {settings.kubeconfig}"
    if listed := os.environ.get("KUBECONFIG"):
        return f"KUBECONFIG={listed}"
    return POD if os.environ.get(POD) and not settings.context else HOME
