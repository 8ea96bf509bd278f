"""The settings are what an administrator configures, by flags or variables.

The flags that set these fields are in `cli/options.py`.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal


def _variable(name: str, default: str = "") -> Any:
    """Return a field that is read from the environment, where empty means unset."""
    return field(default_factory=lambda: os.environ.get(name, "").strip() or default)


def _instance() -> str:
    """Return LIEUTENANT_INSTANCE, or else the default of the shipped Deployments.

    They give it under another name, because a Deployment's own variable would beat the one in the shared ConfigMap.
    """
    return os.environ.get("LIEUTENANT_INSTANCE", os.environ.get("SHIM_DEFAULT_INSTANCE", "")).strip()


@dataclass(frozen=True, repr=False)  # No repr: it would show the token.
class Settings:
    host: str = "127.0.0.1"
    port: int = 8080
    store: Literal["kubernetes", "embedded"] = "kubernetes"
    data_dir: Path = Path()
    templates: Path | None = None
    kubeconfig: Path | None = None
    context: str = ""
    rollout: Literal["additions", "manual", "auto"] = "manual"
    console: bool = True
    several_workers: bool = False
    """Other processes answer on the same port, so a client's next request may go to any of them."""

    token: str = _variable("SHIM_TOKEN")
    namespace: str = _variable("NAMESPACE", "default")
    api_secret_ref_name: str = _variable("DEFAULT_API_SECRET_REF_NAME")
    instance: str = field(default_factory=_instance)
    api_host: str = _variable("API_HOST")
    sign_out_url: str = _variable("SHIM_SIGN_OUT_URL", "/oauth2/sign_out")
    steward_image: str = _variable("STEWARD_IMAGE", "docker.io/projectsyn/steward:latest")
    oidc_client_id: str = _variable("OIDC_CLIENT_ID")
    oidc_discovery_url: str = _variable("OIDC_DISCOVERY_URL")
    vault_addr: str = _variable("VAULT_ADDR")
    vault_login_method: str = _variable("VAULT_LOGIN_METHOD")
