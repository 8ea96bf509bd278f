"""A credential proves a user to the API server, and an exec plugin can give one.

The `kubernetes` package would run a plugin without a deadline, in another folder than kubectl does, and go on
anonymously if it failed.
"""

import math
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import yaml
from pydantic import AwareDatetime, BaseModel

from lieutenant_shim import errors

PLUGIN_SECONDS = 300  # Enough for a person to log in.
_VERSIONS = ("client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1")


@dataclass(frozen=True, repr=False)
class Credential:
    authorization: str = ""
    certificate: bytes = b""
    key: bytes = b""
    expires: float = math.inf


class Loader(yaml.CSafeLoader):
    """This loader reads what looks like a date as text, as kubectl does."""


Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _loader, node: node.value)


class _Status(BaseModel):
    token: str | None = None
    clientCertificateData: str | None = None
    clientKeyData: str | None = None
    expirationTimestamp: AwareDatetime | None = None


class _Answer(BaseModel):
    apiVersion: str
    status: _Status


def bearer(token: str, where: str) -> str:
    """Return the Authorization header for a token. `where` names its source in an error."""
    if not re.fullmatch(r"[ -~]+", token.strip()):
        raise errors.BadSetting(f"{where}: a token is one line of ASCII")
    return f"Bearer {token.strip()}"


def from_plugin(plugin: dict[str, Any], folder: Path, cluster: dict[str, Any]) -> Credential:
    """Run the `exec` entry of a kubeconfig in `folder`, and return its answer. The plugin may be shown `cluster`."""
    command, version, mode = plugin["command"], plugin.get("apiVersion"), plugin.get("interactiveMode")
    name = f"the exec plugin {command}"
    if version not in _VERSIONS:
        raise errors.BadSetting(f"{name} needs the apiVersion {' or '.join(_VERSIONS)}")
    interactive = mode != "Never" and os.isatty(0)
    if mode == "Always" and not interactive:
        raise errors.BadSetting(f"{name} needs a terminal, since its interactiveMode is Always")
    spec = {"interactive": interactive} | ({"cluster": cluster} if plugin.get("provideClusterInfo") else {})
    question = orjson.dumps({"apiVersion": version, "kind": "ExecCredential", "spec": spec}).decode()
    variables = {item["name"]: item.get("value") or "" for item in plugin.get("env") or ()}
    try:
        done = subprocess.run(  # Its standard error is ours, since it may ask the user to log in.
            [folder / command if "/" in command else command, *(plugin.get("args") or ())],
            env=os.environ | variables | {"KUBERNETES_EXEC_INFO": question},
            stdin=None if interactive else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            timeout=PLUGIN_SECONDS,
        )
    except OSError as error:
        hint = " ".join((plugin.get("installHint") or "").split())
        raise errors.BadSetting(f"cannot run {name}: {error.strerror}. {hint}".strip()) from error
    except subprocess.TimeoutExpired:
        raise errors.BadSetting(f"{name} gave no answer in {PLUGIN_SECONDS} s") from None
    if done.returncode:
        raise errors.BadSetting(f"{name} failed with exit status {done.returncode}")
    return _credential(done.stdout, version, name)


def _credential(output: bytes, version: str, name: str) -> Credential:
    try:
        answer = _Answer.model_validate(yaml.load(output, Loader))
    except (yaml.YAMLError, ValueError):
        raise errors.BadSetting(f"{name} did not answer with an ExecCredential in JSON or YAML") from None
    status = answer.status
    if answer.apiVersion != version:
        raise errors.BadSetting(f"{name} did not answer in the apiVersion {version}")
    if not status.token and not status.clientCertificateData:
        raise errors.BadSetting(f"{name} gave neither a token nor a certificate")
    return Credential(
        bearer(status.token, name) if status.token else "",
        (status.clientCertificateData or "").encode(),
        (status.clientKeyData or "").encode(),
        status.expirationTimestamp.timestamp() if status.expirationTimestamp else math.inf,
    )
