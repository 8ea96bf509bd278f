"""The functions that the package exports. They take and return plain manifests, and never change their inputs."""

from collections.abc import Iterable

from lieutenant_shim import errors, gotemplate
from lieutenant_shim.model import Manifest, paths, times
from lieutenant_shim.model.problems import AWAITED_CODES
from lieutenant_shim.templating import provenance, rendering, scope
from lieutenant_shim.templating.complete import Completion, Intent, Site, complete
from lieutenant_shim.templating.library import Library


def render_text(text: str, cluster: Manifest, tenant: Manifest) -> str:
    """Render one string exactly as the operator renders a clusterTemplate's, `<no value>` included."""
    with rendering.located():
        return gotemplate.parse(text).render(scope.of(cluster, tenant), gotemplate.Budget()).text


def fill_tenant(
    tenant: Manifest, templates: Iterable[Manifest] = (), *, api_secret_ref_name: str | None = None
) -> Manifest:
    """The tenant as the API would store it, given these TenantTemplates and DEFAULT_API_SECRET_REF_NAME."""
    return _filled("Tenant", tenant, None, Library.of(templates), api_secret_ref_name or "")


def fill_cluster(cluster: Manifest, tenant: Manifest, templates: Iterable[Manifest] = ()) -> Manifest:
    """The cluster, filled from the TenantTemplates that it names and then from its tenant."""
    library = Library.of(templates)
    if provenance.read(tenant).state == "complete":  # Its templates may have gained fields, or be left out.
        tenant = _complete("Tenant", tenant, None, library, "").manifest
    return _filled("Cluster", cluster, tenant, library, "")


def _complete(kind: str, manifest: Manifest, tenant: Manifest | None, library: Library, secret: str) -> Completion:
    site = Site(secret=secret, layers_only=True)
    return complete(manifest | {"kind": kind}, None, tenant, library, site, times.now(), Intent("additions"))


def _filled(kind: str, manifest: Manifest, tenant: Manifest | None, library: Library, secret: str) -> Manifest:
    """A function cannot wait, so whatever is missing is an error."""
    done = _complete(kind, manifest, tenant, library, secret)
    missing = [problem for problem in done.problems if problem.code in AWAITED_CODES]
    if missing and not done.errors:
        raise errors.TemplateError.of(*missing)
    filled: Manifest = paths.patched(done.accepted(), {"kind": manifest.get("kind")})
    return paths.copy(filled)
