"""This module writes `default` and `unmanaged`, the templates that say where a site keeps its Git repositories."""

from typing import NamedTuple

from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.templating import repositories
from lieutenant_shim.yamlfiles import writing

_ID = "{{ .Name }}"
# A catalog lives on its tenant's server, also where DEFAULT_API_SECRET_REF_NAME chose that.
_TENANTS_SECRET = "{{ with .Tenant.Spec.GitRepoTemplate }}{{ .APISecretRef.Name }}{{ end }}"
_ADVICE = (
    "# The Lieutenant Operator merges this template into every tenant, old ones too.\n"
    "# Keep policies out of it: nothing can turn off a `true` here.\n"
)


class SiteValues(NamedTuple):
    global_url: str
    tenants_url: str
    catalogs_url: str
    git_secret: str
    """The operator manages the repositories with this Secret. Without one, they are unmanaged."""
    host_keys: str
    """Steward needs these lines of known_hosts for an unmanaged catalog. The operator gives those of its own."""


def files(site: SiteValues) -> dict[str, str]:
    """Return the text of each template, by the name of its file."""
    unmanaged = _unmanaged(site.tenants_url) | {"clusterTemplate": _unmanaged(site.catalogs_url)}
    if site.host_keys:
        unmanaged["clusterTemplate"]["gitHostKeys"] = site.host_keys
    default = {"globalGitRepoURL": site.global_url, **_located(site.tenants_url)}
    default["clusterTemplate"] = _located(site.catalogs_url)
    if site.git_secret:
        paths.put(default, ("gitRepoTemplate", "apiSecretRef", "name"), site.git_secret)
        paths.put(default, ("clusterTemplate", "gitRepoTemplate", "apiSecretRef", "name"), _TENANTS_SECRET)
        who = "The operator manages the repositories on GitLab."
    else:
        default = paths.patched(default, unmanaged)
        who = "You create the repositories, at a URL made from the id."
    yours = "Repositories that you create yourself, on any Git server, at a URL made from the id."
    return {
        "default.yaml": _ADVICE + _template(names.DEFAULT_TEMPLATE, f"Applies to every tenant. {who}", default),
        "unmanaged.yaml": _template("unmanaged", yours, unmanaged),
    }


def _located(group_url: str) -> Manifest:
    group, _ = repositories.locate(f"{group_url}/id.git")
    return {"gitRepoTemplate": {"path": group, "repoName": _ID}}


def _unmanaged(group_url: str) -> Manifest:
    return {"gitRepoURL": f"{group_url}/{_ID}.git", "gitRepoTemplate": {"repoType": "unmanaged"}}


def _template(name: str, description: str, spec: Manifest) -> str:
    kind, metadata = names.TENANT_TEMPLATE, {"name": name, "annotations": {names.DESCRIPTION: description}}
    return writing.dump({"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": spec}, {})
