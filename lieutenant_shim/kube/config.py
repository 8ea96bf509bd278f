"""The `kubernetes` package finds the cluster and the user here, with corrections where it differs from kubectl.

A kubeconfig holds secrets, and the package's errors quote them. So our messages name a field and never its value.
"""

import base64
import os
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import certifi
import orjson
import urllib3
import yaml
from kubernetes.client import Configuration
from kubernetes.client.rest import should_bypass_proxies
from kubernetes.config import ConfigException, incluster_config, kube_config
from urllib3.util import Url

from lieutenant_shim import errors
from lieutenant_shim.kube import credentials, kubeconfig, pools
from lieutenant_shim.settings import Settings

REREAD_SECONDS = 60  # The kubelet replaces a pod's token long before it expires.

_FILES = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_TEXTS = (*_FILES, "server", "tls-server-name", "proxy-url", "token", "username", "password", "as", "as-uid")
_TYPES = dict.fromkeys(_TEXTS, str) | {"insecure-skip-tls-verify": bool, "as-groups": list}
_EXCLUSIVE = (
    ("certificate-authority", "certificate-authority-data", "insecure-skip-tls-verify"),
    ("client-certificate", "client-certificate-data"),
    ("client-key", "client-key-data"),
    ("token", "username"),
    ("exec", "auth-provider"),
)
_PLUGINS = {"gcp": "gke-gcloud-auth-plugin", "azure": "kubelogin"}


class Config:
    """A Config is the cluster and the user of one context, as the files had them when it was made."""

    def __init__(self, settings: Settings) -> None:
        self.context = self.namespace = ""
        with _without_secrets():
            in_pod = kubeconfig.source(settings) == kubeconfig.POD
            self._cluster, self._user = _pod() if in_pod else self._choose(settings)
            self.server = _server(self._cluster)
            self.impersonation = _impersonation(self._user)
            """These are the headers for `as` and its companions. A name may come several times."""
        self.runs_plugin = "exec" in self._user

    def credential(self) -> credentials.Credential:
        """Return what proves the user now. As in kubectl, a plugin runs only for a user who has nothing else."""
        with _without_secrets():
            certificate = _content(self._user, "client-certificate")
            key = _content(self._user, "client-key") if certificate else b""
            authorization = self._authorization()
            if self.runs_plugin and not authorization and not certificate:
                folder = Path(self._user_file).parent
                return credentials.from_plugin(self._user["exec"], folder, _for_plugin(self._cluster))
        return credentials.Credential(authorization, certificate, key, time.time() + REREAD_SECONDS)

    def _choose(self, settings: Settings) -> tuple[dict[str, Any], dict[str, Any]]:
        self._files = _Files("" if settings.kubeconfig else os.environ.get("KUBECONFIG") or kubeconfig.HOME)
        if settings.kubeconfig and os.path.exists(path := os.path.expanduser(settings.kubeconfig)):  # noqa: PTH110, PTH111
            self._files.load_config(path)  # It is one path, even with a colon in it.
        if not self._files.config_files:
            raise errors.BadSetting("there is no such file")
        self.context = settings.context or self._files.config.safe_get("current-context")
        if not self.context:
            raise errors.BadSetting("there is no current-context: choose one with --context")
        try:
            self._loader: Any = kube_config.KubeConfigLoader(self._files.config, self.context)
        except ConfigException:
            raise errors.BadSetting(f"there is no context {self.context!r}, or its cluster is missing") from None
        self.namespace = self._loader.current_context["context"].get("namespace") or ""
        cluster, user = self._loader._cluster, self._loader._user
        self._user_file = user.path if user else ""
        return _fields(cluster), _fields(user) if user else {}

    def _authorization(self) -> str:
        user = self._user
        if "auth-provider" in user:
            return credentials.bearer(self._id_token(user["auth-provider"]), "id-token")
        if "tokenFile" in user:  # The package would prefer `token`, which only stands in for a file that is of no use.
            try:
                return credentials.bearer(Path(user["tokenFile"]).read_text(errors="replace"), user["tokenFile"])
            except (OSError, errors.BadSetting):
                if "token" not in user:
                    raise
        if "username" in user:
            login = f"{user['username']}:{user.get('password', '')}"
            return f"Basic {base64.b64encode(login.encode()).decode()}"
        return credentials.bearer(user["token"], "token") if "token" in user else ""

    def _id_token(self, provider: dict[str, Any]) -> str:
        """Return the `oidc` provider's token. A renewal is saved, since it may use up the refresh token."""
        name, stored = provider["name"], provider.get("config") or {}
        if name != "oidc":
            plugin = f"the exec plugin {_PLUGINS[name]}" if name in _PLUGINS else "an exec plugin"
            raise errors.BadSetting(f"the auth-provider {name!r} is not supported: use {plugin}")
        if not _lasts(stored.get("id-token")):
            if not stored.get("idp-issuer-url", "").startswith("https://"):
                raise errors.BadSetting("the auth-provider 'oidc' cannot renew its id-token: it needs an https issuer")
            # Without an authority, the package would not verify the issuer at all.
            trusted = ssl.get_default_verify_paths().cafile or certifi.where()
            given = {"client-secret": "", "idp-certificate-authority": trusted} | _given(stored)
            try:
                self._loader._refresh_oidc(kube_config.ConfigNode("oidc", {"config": given}))
            except Exception as error:  # It comes from one of four libraries, and may quote a token.
                cause = "a setting is missing" if isinstance(error, ConfigException) else type(error).__name__
                raise errors.BadSetting(f"the auth-provider 'oidc' cannot renew its id-token: {cause}") from None
            if given.get("id-token") in (None, stored.get("id-token")):
                raise errors.BadSetting("the auth-provider 'oidc' cannot renew its id-token: the issuer refused")
            stored.update({key: given[key] for key in ("id-token", "refresh-token")})
            self._files.save_config(self._user_file)
        return str(stored["id-token"])


class _Files(kube_config.KubeConfigMerger):  # type: ignore[misc]
    """This merger lets the first `current-context` win, and reads empty files and JSON with tabs, as kubectl does."""

    config_merged: Any

    def load_config(self, path: str) -> None:
        path = str(Path(path).absolute())
        try:
            content = next(yaml.load_all(Path(path).read_bytes(), credentials.Loader), None) or {}
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise errors.BadSetting(f"{path}{f':{mark.line + 1}' if mark else ''}: this is not valid YAML") from None
        self.config_files[path] = content
        if self.config_merged is None:
            self.config_merged = kube_config.ConfigNode(path, {"clusters": [], "users": [], "contexts": []}, path)
        for kind in ("cluster", "user", "context"):
            entries = [{"name": "", kind: {}} | _given(entry) for entry in content.get(f"{kind}s") or ()]
            self._merge(f"{kind}s", entries, path)
        if chosen := content.get("current-context"):
            self.config_merged.value.setdefault("current-context", chosen)


@contextmanager
def _without_secrets() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise errors.BadSetting(f"cannot use {error.filename}: {error.strerror}") from None
    except (ConfigException, AttributeError, LookupError, TypeError, ValueError):
        raise errors.BadSetting("this is not a kubeconfig: a field is missing or has the wrong form") from None


def _pod() -> tuple[dict[str, Any], dict[str, Any]]:
    found = Configuration()
    try:
        incluster_config.load_incluster_config(found)
    except ConfigException as error:
        raise errors.BadSetting(f"cannot use the pod's account: {error}") from error
    cluster = {"server": found.host, "certificate-authority": found.ssl_ca_cert}
    return cluster, {"tokenFile": incluster_config.SERVICE_TOKEN_FILENAME}


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _fields(entry: Any) -> dict[str, Any]:
    """Return a cluster's or user's fields that are set, with whole paths. It refuses what kubectl refuses."""
    fields = _given(entry.value)
    for name, value in fields.items():
        if not isinstance(value, _TYPES.get(name, object)):
            raise errors.BadSetting(f"{name} has a value of the wrong type")
    for names in _EXCLUSIVE:
        if len(given := [name for name in names if name in fields]) > 1:
            raise errors.BadSetting(f"{' and '.join(given)} exclude each other")
    return fields | {name: str(Path(entry.path).parent / fields[name]) for name in _FILES if name in fields}


def _content(fields: dict[str, Any], name: str) -> bytes:
    """Return a file that is named or embedded. The package would put an embedded key on disk."""
    return Path(fields[name]).read_bytes() if name in fields else base64.b64decode(fields.get(f"{name}-data", ""))


def _server(cluster: dict[str, Any]) -> pools.Server:
    url = _url(cluster.get("server", ""), "the cluster's server", "http", "https")
    return pools.Server(
        url=Url(url.scheme, host=url.host, port=url.port, path=(url.path or "").rstrip("/")),
        proxy=proxy_for(url, cluster.get("proxy-url", "")),
        name=cluster.get("tls-server-name"),
        verify="insecure-skip-tls-verify" not in cluster,
        authority=_content(cluster, "certificate-authority"),
        authority_file=cluster.get("certificate-authority"),
    )


def proxy_for(server: Url, proxy_url: str = "") -> Url | None:
    """Return the proxy that kubectl would use for a server. A `proxy-url` holds whatever the variables say."""
    setting = "proxy-url"
    if not proxy_url and not pools.is_loopback(server):
        # In Go, `*.a.b` is `.a.b`, neither covers `a.b` itself, and a rule's port may be the default one.
        rules = [rule.strip().lower().replace("*.", ".") for rule in _variable("NO_PROXY").split(",")]
        exempt = ",".join(rule for rule in rules if rule != f".{server.host}")
        port = server.port or (443 if server.scheme == "https" else 80)
        if not should_bypass_proxies(f"//{server.host}:{port}", exempt):
            proxy_url = _variable(setting := f"{server.scheme}_proxy".upper())
    return _url(proxy_url, setting, "http", "https", "socks5", "socks5h") if proxy_url else None


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.lower(), "")


def _url(text: str, setting: str, *schemes: str) -> Url:
    with suppress(urllib3.exceptions.LocationParseError):
        url = urllib3.util.parse_url(text if "://" in text else f"http://{text}")
        if url.host and url.scheme in schemes:
            return url
    raise errors.BadSetting(f"{setting} is not a URL with one of the schemes {', '.join(schemes)}")


def _impersonation(user: dict[str, Any]) -> list[tuple[str, str]]:
    """Return the headers for `as`, which the package ignores."""
    headers = [("Impersonate-Uid", user["as-uid"])] if "as-uid" in user else []
    headers += [("Impersonate-Group", group) for group in user.get("as-groups", ())]
    for key, values in user.get("as-user-extra", {}).items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    if "as" in user:
        headers.append(("Impersonate-User", user["as"]))
    elif headers:
        raise errors.BadSetting("as-uid, as-groups and as-user-extra need a user in `as`")
    if not all(value.isprintable() for _, value in headers):
        raise errors.BadSetting("`as` and its companions cannot hold control characters")
    return [(name, value.encode().decode("latin-1")) for name, value in headers]  # They are sent as UTF-8.


def _for_plugin(cluster: dict[str, Any]) -> dict[str, Any]:
    shown = {key: cluster.get(key) for key in ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url")}
    shown["certificate-authority-data"] = base64.b64encode(_content(cluster, "certificate-authority")).decode()
    extensions = {item["name"]: item.get("extension") for item in cluster.get("extensions", ())}
    return _given(shown) | {"config": extensions.get("client.authentication.k8s.io/exec")}


def _lasts(token: Any) -> bool:
    try:
        return bool(orjson.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["exp"] > time.time() + 10)
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
