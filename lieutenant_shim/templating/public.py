"""The package exports these functions. They take and return plain manifests, and never change their inputs."""

from collections.abc import Iterable

from lieutenant_shim import gotemplate
from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.templating import rendering, roads, scope
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import Library


def render_text(text: str, cluster: Manifest, tenant: Manifest) -> str:
    """Render one string exactly as the operator renders a clusterTemplate's, `<no value>` included."""
    with rendering.located():
        return gotemplate.parse(text).render(scope.of(cluster, tenant), gotemplate.Budget()).text


def fill_tenant(
    tenant: Manifest, templates: Iterable[Manifest] = (), *, api_secret_ref_name: str | None = None
) -> Manifest:
    """Return the tenant as the API would store it, given these TenantTemplates and DEFAULT_API_SECRET_REF_NAME."""
    return _filled("Tenant", tenant, Context(Library.of(templates), None, Site(secret=api_secret_ref_name or "")))


def fill_cluster(cluster: Manifest, tenant: Manifest, templates: Iterable[Manifest] = ()) -> Manifest:
    """Return the cluster, filled from the TenantTemplates that it names and then from its tenant."""
    return _filled("Cluster", cluster, Context(Library.of(templates), tenant, Site(labels_clusters=False)))


def _filled(kind: str, manifest: Manifest, context: Context) -> Manifest:
    done = complete(Edit(manifest | {"kind": kind}), context, roads.PYTHON)
    filled: Manifest = paths.patched(done.accepted(), {"kind": manifest.get("kind")})
    return paths.copy(filled)
