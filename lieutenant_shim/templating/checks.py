"""The last step of `complete` finds what is wrong with an object and with its templates. The road weighs it."""

from collections.abc import Collection, Iterator
from datetime import timedelta

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths, times
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import groups, inputs, library, omit, provenance, repositories
from lieutenant_shim.templating.completion import Change
from lieutenant_shim.templating.draft import Draft
from lieutenant_shim.templating.layers import CLUSTER_TEMPLATE, Layers
from lieutenant_shim.templating.library import Library, named_by
from lieutenant_shim.templating.merge import Filling

LIFETIME = ("spec", "tokenLifeTime")


def as_warning(problem: Problem) -> Problem:
    return problem._replace(severity="warning")


def lifetime(cluster: Manifest) -> timedelta:
    """Return how long the cluster's bootstrap tokens last."""
    try:
        return times.duration(paths.get(cluster, *LIFETIME) or "24h")
    except ValueError as error:
        problem = Problem(LIFETIME, str(error), "bad-duration")
        raise errors.Invalid(str(problem), problems=[problem]) from None


def of_templates(filling: Filling, layers: Layers) -> list[Problem]:
    """Return why the layers cannot give all their values. While one is missing, a failing string may yet work."""
    failed = _of_strings(filling, layers)
    if filling.obstacles:
        return [*filling.obstacles, *(as_warning(problem) for problem in failed if problem.code != "unsupported")]
    if filling.deferred:
        failed.append(Problem.warning("deferred", f"left unfilled for the Lieutenant Operator: {filling.deferred}"))
    return failed


def _of_strings(filling: Filling, layers: Layers) -> list[Problem]:
    """Return the problem of each string that fails, with a hint where there is one."""
    failed = [*filling.unfilled.values(), *filling.faults]
    over_budget = [problem for problem in failed if problem.code == "limit"]
    return [
        problem._replace(reason=problem.reason + _fix_hint(filling.manifest, layers, problem))
        for problem in failed
        if problem not in over_budget[1:]
    ]


def of_object(manifest: Manifest, draft: Draft, layers: Layers, filling: Filling) -> Iterator[Problem]:
    """Yield what is wrong with an object that has these layers."""
    known, is_whole = layers.context.library or Library(), not filling.obstacles and not filling.deferred
    yield from layers.malformed
    yield from _of_inputs(manifest, draft, layers, filling, is_whole)
    yield from groups.refusals(known, named_by(manifest), layers.kind)
    if draft.occasion:
        yield from _choice(manifest, layers.kind, known, filling)
    yield from _deprecated(known.family([*named_by(manifest), names.DEFAULT_TEMPLATE]))
    yield from likely_mistakes(manifest, layers.kind)
    yield from _holes(manifest)
    yield from deploy_key(manifest)
    if is_whole and not filling.unfilled:
        yield from _repository(manifest, layers)
    try:
        lifetime(manifest)
    except errors.Invalid as error:
        yield from error.problems


def _of_inputs(manifest: Manifest, draft: Draft, layers: Layers, filling: Filling, is_whole: bool) -> Iterator[Problem]:
    """Yield each broken rule, and a warning for each of the object's own names that nearly spells an input."""
    own = set(inputs.entries(draft.manifest)).difference(draft.record.filled()) if layers.rules else set()
    slips = {rule.path: path for path, rule in inputs.misspelt(own, layers.rules) if path not in filling.offers}
    for path, problem in inputs.broken(manifest, layers.rules).items():
        if path in filling.unfilled:  # The string that should give it is at fault.
            continue
        hint = _outdated_input(manifest, path, layers, filling)
        if draft.occasion and path in slips:
            hint = f"; {inputs.key_of(slips.pop(path))} is no input, did you mean {inputs.key_of(path)}?"
        may_yet_come = draft.occasion and not is_whole and not paths.get(manifest, *path)
        yield problem._replace(reason=problem.reason + hint, severity="warning" if may_yet_come else "error")
    for meant, path in slips.items():
        spelling = meant[-1] if meant[:-1] == path[:-1] else inputs.key_of(meant)
        yield Problem.warning("misspelt-input", f"is no input of the templates; did you mean {spelling}?", path)


def _outdated_input(manifest: Manifest, path: paths.Path, layers: Layers, filling: Filling) -> str:
    """Return a hint if a cluster breaks today's rule with what its tenant copied from yesterday's template."""
    tenant, known, at = layers.tenant, layers.context.library or Library(), (*CLUSTER_TEMPLATE, *path[1:])
    is_from_tenant = path in filling.sources and filling.sources[path].layer == provenance.TENANT
    if not tenant or path[0] != "spec" or (paths.get(manifest, *path) and not is_from_tenant):
        return ""
    given = (paths.get(template, *at) for template in known.family([*named_by(tenant), names.DEFAULT_TEMPLATE]))
    copy, offered = paths.get(tenant, *at), set(filter(None, given))
    is_outdated = (at in provenance.read(tenant).sources and copy not in offered) if copy else bool(offered)
    return _renew(tenant) if is_outdated else ""


def of_changes(draft: Draft, result: Draft, changes: Collection[Change]) -> Iterator[Problem]:
    """Yield a warning for an empty value that a template has filled, and for what a move has left behind."""
    for change in changes if draft.is_first else ():
        if change.kind == "add" and change.old in ("", False) and change.new and change.path not in repositories.HELD:
            how = f"to keep it empty, name it in the annotation {names.OMIT}"
            reason = f"is empty, which counts as not given, so a template filled it; {how}"
            yield Problem.warning("overridden-empty", reason, change.path, result.record.sources[change.path].template)
    held = [change.path for change in changes if change.kind == "held" and change.path in repositories.HELD]
    if draft.occasion == "move" and held:
        fields = ", ".join(map(paths.dotted, sorted(held)))
        yield Problem.warning("held", f"not moved, since the operator would make another repository: {fields}")


def without_consequences(problems: list[Problem]) -> list[Problem]:
    """Return the problems without those that a missing input or template may cause, as long as one is missing."""
    if not any(problem.code in ("missing-input", "unknown-template") for problem in problems):
        return problems
    return [problem for problem in problems if problem.code not in ("no-value", "template", "no-repository", "no-path")]


def deploy_key(manifest: Manifest) -> Iterator[Problem]:
    """Yield a problem if Steward's key is all that there is of a repository, since it cannot work without one."""
    given = paths.get(manifest, *repositories.TEMPLATE) or {}
    if list(given) == ["deployKeys"] and "steward" in given["deployKeys"]:
        yield Problem(
            (), "gitRepo.deployKey needs a repository, but the cluster has no gitRepoTemplate", "no-repository"
        )


def likely_mistakes(manifest: Manifest, kind: str) -> Iterator[Problem]:
    """Yield the slips in an object's metadata. One that would have it filled otherwise than asked is an error."""
    for section, key in (("annotations", names.TEMPLATE_LABEL), ("labels", names.TEMPLATES), ("labels", names.OMIT)):
        if value := paths.get(manifest, "metadata", section, key):
            place = "a label, or the API's field template" if section == "annotations" else "an annotation"
            problem = Problem(("metadata", section, key), f"has no effect here: it should be {place}", "misplaced")
            in_effect = omit.words(manifest, kind) if key == names.OMIT else named_by(manifest)
            yield as_warning(problem) if value in in_effect else problem
    for text, path in omit.words(manifest, kind).items():
        if not path:
            reason = f"{text[:100]!r} is no field of a {kind.lower()}; write one as spec.displayName"
            problem = Problem(("metadata", "annotations", names.OMIT), reason, "unknown-field")
            # An overlay may give tenants and clusters the same annotation.
            is_for_other = omit.parse_field(text, "Cluster" if kind == "Tenant" else "Tenant")
            yield as_warning(problem) if is_for_other else problem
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


def _holes(manifest: Manifest) -> Iterator[Problem]:
    """Yield a warning for each place where the operator has stored what Go prints for a missing value."""
    for path, text in paths.strings(manifest.get("spec"), ("spec",)):
        if "<no value>" in text and "{{" not in text:
            yield Problem.warning("no-value", "holds '<no value>', since a string read a value that was missing", path)


def _deprecated(templates: list[Manifest]) -> Iterator[Problem]:
    for name, template in {names.name_of(template): template for template in templates}.items():
        if advice := names.annotation(template, names.DEPRECATED).strip():
            yield Problem.warning("deprecated", f"the template {name} is deprecated: {advice}", template=name)


def _choice(manifest: Manifest, kind: str, known: Library, filling: Filling) -> Iterator[Problem]:
    """Yield a warning for each template that the object names, and that does not seem to suit it."""
    giving = {layer.partition("/")[2] for layer in filling.givers}
    for name in library.named_by(manifest):
        if name not in known or name == names.DEFAULT_TEMPLATE or not library.is_for(known[name], kind):
            continue
        other = "cluster" if kind == "Tenant" else "tenant"
        if names.annotation(known[name], names.MEANT_FOR).strip().lower().removesuffix("s") == other:
            yield Problem.warning("wrong-kind", f"the template {name} is meant for {other}s", template=name)
        family = known.ancestry([name])
        rules = [inputs.declared(known[each])[0] for each in family if each in known]
        asks = any(each.get(kind) or each.get("Cluster") for each in rules)
        if not family & giving and not asks:
            yield Problem.warning("gives-nothing", f"the template {name} gives this {kind.lower()} nothing", (), name)


def _repository(manifest: Manifest, layers: Layers) -> Iterator[Problem]:
    spec, type_ = manifest.get("spec"), repositories.repo_type([manifest.get("spec")])
    located = paths.get(manifest, *repositories.URL) or (type_ == "auto" and repositories.is_located(manifest))
    if layers.kind == "Tenant" and not located:
        reason = (
            "the tenant has no repository: send gitRepo.url, or use a TenantTemplate that gives a gitRepoURL or a "
            "managed gitRepoTemplate with path and repoName"
        )
        yield Problem((), reason, "no-repository")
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


def _fix_hint(manifest: Manifest, layers: Layers, problem: Problem) -> str:
    if problem.code == "unsupported" and not names.name_of(manifest):
        return "; give the object a name in place of generateName"
    tenant, known = layers.tenant, layers.context.library or Library()
    if not tenant or problem.template not in known or problem.holder == f"TenantTemplate {problem.template}":
        return ""
    path = tuple(key for key in problem.path if isinstance(key, str))
    if paths.get(known[problem.template], *path) == paths.get(tenant, *path):
        return ""
    return _renew(tenant)


def _renew(tenant: Manifest) -> str:
    command = f"lieutenant-shim rollout --tenant {names.name_of(tenant)} --apply"
    return f"; the tenant's copy of the template is outdated, and `{command}` renews it"
