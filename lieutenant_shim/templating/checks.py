"""What can be wrong with a filled object besides its inputs: its templates' marks, its repository, and slips."""

from collections.abc import Iterator
from datetime import timedelta

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths, times
from lieutenant_shim.model.problems import Problem, Severity
from lieutenant_shim.templating import edits, inputs, leaves, library, repositories
from lieutenant_shim.templating.layers import CLUSTER_TEMPLATE, Layers
from lieutenant_shim.templating.library import Library
from lieutenant_shim.templating.merge import Filling

LIFETIME = ("spec", "tokenLifeTime")


def lifetime(cluster: Manifest) -> timedelta:
    """That of the cluster's bootstrap tokens."""
    try:
        return times.duration(paths.get(cluster, *LIFETIME) or "24h")
    except ValueError as error:
        problem = Problem(LIFETIME, str(error), "bad-duration")
        raise errors.Invalid(str(problem), problems=[problem]) from None


def deprecated(templates: list[Manifest]) -> Iterator[Problem]:
    for name, template in {names.name_of(template): template for template in templates}.items():
        if advice := names.annotation(template, names.DEPRECATED).strip():
            yield Problem.warning("deprecated", f"the template {name} is deprecated: {advice}", template=name)


def choice(manifest: Manifest, kind: str, known: Library, filling: Filling) -> Iterator[Problem]:
    """Whether the templates that the object names suit it."""
    giving = {offer.layer.removeprefix("template/") for offer in filling.offers.values()}
    for name in library.named_by(manifest):
        if name not in known or name == names.DEFAULT_TEMPLATE:
            continue
        only, meant = (names.annotation(known[name], key).strip().lower() for key in (names.FOR, names.MEANT_FOR))
        other = "cluster" if kind == "Tenant" else "tenant"
        if only.removesuffix("s") == other:
            yield Problem((), f"the template {name} is for {other}s only", "wrong-kind", template=name)
        elif meant.removesuffix("s") == other:
            yield Problem.warning("wrong-kind", f"the template {name} is meant for {other}s", template=name)
        family = known.ancestry([name])
        rules = [inputs.declared(known[each])[0] for each in family if each in known]
        asks = any(each.get(kind) or each.get("Cluster") for each in rules)
        if not family & giving and not asks:
            yield Problem.warning("gives-nothing", f"the template {name} gives this {kind.lower()} nothing", (), name)


def likely_mistakes(manifest: Manifest, kind: str) -> Iterator[Problem]:
    for section, key in (("annotations", names.TEMPLATE_LABEL), ("labels", names.TEMPLATES), ("labels", names.OMIT)):
        if paths.get(manifest, "metadata", section, key):
            place = "a label, or the API's field template" if section == "annotations" else "an annotation"
            yield Problem.warning("misplaced", f"has no effect here: it should be {place}", ("metadata", section, key))
    for text, path in edits.omissions(manifest, leaves.spec_of(kind)).items():
        if not path:
            reason = f"{text[:100]!r} is no field of a {kind.lower()}; write one as spec.displayName"
            yield Problem.warning("unknown-field", reason, ("metadata", "annotations", names.OMIT))
    label, listed = paths.get(manifest, *library.LABEL), library.listed_by(manifest)
    if label and listed and label != listed[0]:
        reason = (
            f"the label names {label}, which comes first: the templates are {', '.join(library.named_by(manifest))}"
        )
        yield Problem.warning("names-disagree", reason, library.LIST)
    name = names.name_of(manifest)
    if name and not names.DNS_LABEL.fullmatch(name):
        reason = f"should be at most 63 lower-case letters, digits and '-', as things are named after a {kind.lower()}"
        yield Problem.warning("bad-name", reason, ("metadata", "name"))


def repository(manifest: Manifest, layers: Layers) -> Iterator[Problem]:
    """For an object that is being completed or moved."""
    spec, type_ = manifest.get("spec"), repositories.repo_type([manifest.get("spec")])
    located = paths.get(manifest, *repositories.URL) or (type_ == "auto" and repositories.is_located(manifest))
    if layers.kind == "Tenant" and not located:
        reason = (
            "the tenant has no repository: send gitRepo.url, or use a TenantTemplate that gives a gitRepoURL or a "
            "managed gitRepoTemplate with path and repoName"
        )
        yield Problem((), reason, "no-repository", _severity(layers))
    elif type_ == "auto" and not paths.get(manifest, *repositories.PATH):
        reason = "spec.gitRepoTemplate.path is empty, so the operator cannot create the repository on GitLab"
        yield Problem.warning("no-path", reason)

    holder = spec if layers.kind == "Cluster" else paths.get(manifest, *CLUSTER_TEMPLATE)
    compiles = paths.get(holder, "enableCompilePipeline")
    if (compiles and repositories.repo_type([holder]) == "unmanaged") or (
        paths.get(spec, "compilePipeline", "enabled") and type_ == "unmanaged"
    ):
        yield Problem.warning("pipeline", "the compile pipeline needs managed repositories, and this one is unmanaged")
    elif compiles and layers.tenant and not paths.get(layers.tenant, "spec", "compilePipeline", "enabled"):
        reason = f"has no effect, as the tenant {names.name_of(layers.tenant)} has no compile pipeline"
        yield Problem.warning("pipeline", reason, ("spec", "enableCompilePipeline"))


def deploy_key(manifest: Manifest, previous: Manifest | None, refuse: bool) -> Iterator[Problem]:
    """A key alone does not make a repository, and Steward cannot work without one."""
    given = paths.get(manifest, *repositories.TEMPLATE) or {}
    is_new = paths.get(previous, *repositories.TEMPLATE) is None
    if is_new and list(given) == ["deployKeys"] and "steward" in given["deployKeys"]:
        reason = "gitRepo.deployKey needs a repository, but the cluster has no gitRepoTemplate"
        yield Problem((), reason, "no-repository", "error" if refuse else "warning")


def new_repository(manifest: Manifest, previous: Manifest) -> Iterator[Problem]:
    """For an edit beside the operator."""
    if repositories.repo_type([manifest.get("spec")]) != "auto" or not repositories.is_located(previous):
        return
    for path in (repositories.PATH, repositories.NAME, repositories.SECRET_NAME):
        if paths.get(previous, *path) and paths.get(previous, *path) != paths.get(manifest, *path):
            reason = "has changed, so the Lieutenant Operator will make another repository and leave the old one"
            yield Problem.warning("new-repository", reason, path)


def _severity(layers: Layers) -> Severity:
    return "error" if layers.site.needs_repository else "warning"
