"""The only way to a filled object. Every road reads what it needs, calls `complete`, and writes or prints the result.

It is pure, and takes three steps: `case`, `follow` and `judging`.
docs/concepts.md says who owns a field, and how the roads differ.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import checks, copies, edits, follow, inputs, judging, provenance, repositories
from lieutenant_shim.templating.case import Call, Case, Occasion, open_case
from lieutenant_shim.templating.follow import Change
from lieutenant_shim.templating.layers import Layers
from lieutenant_shim.templating.library import Library, named_by
from lieutenant_shim.templating.merge import Filling
from lieutenant_shim.templating.provenance import REMOVED, Record
from lieutenant_shim.templating.site import Intent, Site

__all__ = ["Change", "Completion", "Intent", "Site", "complete"]

State = Literal["complete", "waiting", "deferred", "refused"]
_PLAIN = Intent()
_UNRECORDED = {*copies.COPIES.values(), edits.INSTANCE, *repositories.HELD - {repositories.TEMPLATE}}
"""Fields that may change though no template gives them."""


@dataclass
class Completion:
    manifest: Manifest
    """If it is refused, this has nothing new from the templates. A road that cannot refuse stores it all the same."""
    state: State = "complete"
    """`waiting` is for a tenant or a template, and `deferred` for the operator."""
    problems: list[Problem] = field(default_factory=list)
    """There is an error among them exactly if it is refused."""
    occasion: Occasion = ""
    """Whether this is the object's first completion, or its move to other templates."""
    changes: list[Change] = field(default_factory=list)
    """From the draft to the manifest."""
    held: list[Change] = field(default_factory=list)
    """Changes that are never made, because the operator would take them for another repository."""
    overrides: list[Change] = field(default_factory=list)
    """Own and removed fields, each with what the templates would give."""
    adopted: list[paths.Path] = field(default_factory=list)
    broken: list[Problem] = field(default_factory=list)
    """Inputs that the object breaks and that stand in nobody's way, since this write does not change them."""
    lacked_templates: bool = False
    """It was given no library, and would have read one."""

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def warnings(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity != "error"]

    def accepted(self) -> Manifest:
        """The manifest, or else a TemplateError with all the problems."""
        if self.errors:
            raise errors.TemplateError.of(*self.errors)
        return self.manifest


def complete(
    draft: Manifest,
    previous: Manifest | None,
    tenant: Manifest | None,
    library: Library | None,
    site: Site,
    now: datetime,
    intent: Intent = _PLAIN,
) -> Completion:
    """The tenant or cluster `draft` as it should be stored. No argument is changed.

    With `previous` the draft is an edit of that. Without, it is new or, if it has a record, stored as it is.
    `tenant` is a cluster's tenant as it is stored. `library` is None where the templates cannot be read.
    """
    try:
        case = open_case(Call(draft, previous, tenant, library or Library(), library is not None, site, now, intent))
    except errors.ShimError as error:
        return Completion(draft, "refused", error.problems, "first")
    wants_templates = case.follows_whole or bool(case.dropped) or not case.is_edit
    try:
        result, record = _fill(case) if wants_templates and (case.can_read or not previous) else _leave(case, [])
    except errors.ShimError as error:
        result, record = _leave(case, error.problems)
    result.problems += checks.deploy_key(result.manifest, previous, site.needs_repository)
    if result.errors:
        result, record = _refuse(case, result.problems)

    _follow_copies(case, result, record)
    _write_record(case, result.manifest, record)
    result.occasion, result.problems = case.occasion, list(dict.fromkeys(case.warnings + result.problems))
    result.changes = follow.changes(draft, result.manifest, {*case.stored.sources, *record.sources, *_UNRECORDED})
    result.lacked_templates = not case.can_read and (wants_templates or inputs.may_differ(draft, previous or {}))
    return result


def _leave(case: Case, problems: list[Problem], state: State = "complete") -> tuple[Completion, Record]:
    """The edit alone, with nothing from the templates."""
    refusals, broken = judging.of_inputs(case, None, False)
    record = replace(case.record.copy(), state="waiting") if case.is_first else case.record.copy()
    if case.occasion == "move" and record.templates is None and case.previous:
        record.templates = named_by(case.previous)  # So that the move is made once it can be.
    state = "waiting" if case.is_first else state
    return Completion(paths.editable(case.manifest), state, problems + refusals, broken=broken), record


def _refuse(case: Case, problems: list[Problem]) -> tuple[Completion, Record]:
    """What is wrong with an object that waits must not stop the edits which might mend it."""
    result, record = _leave(case, [])
    blamed = any(each.severity == "error" and judging.is_edits_fault(case, each) for each in problems)
    if case.is_first and case.is_edit and not blamed:
        return replace(result, problems=[judging.mild(problem) for problem in problems]), record
    return replace(result, state="refused", problems=problems), record


def _fill(case: Case) -> tuple[Completion, Record]:
    layers, awaited = _layers(case)
    lacks_template = any(problem.code == "unknown-template" for problem in awaited)
    if lacks_template and case.follows_whole and not case.site.waits_for_templates:
        return _leave(case, [each if each.code == "unknown-template" else judging.mild(each) for each in awaited])
    problems = [judging.mild(problem) for problem in awaited]
    if awaited and not case.is_first:  # A complete object is left as it is, rather than filled from some of its layers.
        waits = case.follows_whole or not (case.is_edit or lacks_template)
        return _leave(case, problems, "waiting" if waits else "complete")

    late = not case.previous and (case.record.state == "deferred" or (layers.has_default and not case.record.default))
    followed = follow.whole(case, layers, bool(awaited)) if case.follows_whole else follow.in_part(case, layers, late)
    filling, state = followed.filling, _state(case, followed.filling, bool(awaited), late)
    if state == "deferred":
        problems.append(Problem.warning("deferred", f"left unfilled for the Lieutenant Operator: {filling.deferred}"))
    refusals, broken = judging.of_inputs(case, filling, state == "complete")
    strict = case.follows_whole or late or case.intent.follow != "nothing"
    problems += [*refusals, *judging.of_strings(case, layers, filling, strict=strict, waits=bool(awaited))]
    problems += judging.of_templates(case, filling)
    if not case.site.layers_only:
        is_whole = state == "complete" and not any(problem.severity == "error" for problem in problems)
        problems += judging.of_fields(case, layers, followed, is_whole)

    record = replace(case.record, sources=filling.sources, own=_own(case, filling, late))
    if case.follows_whole or not case.is_edit:
        record.state, record.secret = state, layers.secret
        record.templates = None if awaited else named_by(case.manifest)
        record.default = layers.has_default or (record.default and not case.follows_whole)
    result = Completion(filling.manifest, state, problems, held=followed.held, adopted=followed.adopted, broken=broken)
    result.overrides = _overrides(case, filling)
    return result, record


def _state(case: Case, filling: Filling, waits: bool, late: bool) -> Literal["complete", "waiting", "deferred"]:
    if waits:
        return "waiting"
    return "deferred" if filling.deferred and (case.follows_whole or late) else "complete"


def _layers(case: Case) -> tuple[Layers, list[Problem]]:
    """And what the object would have to wait for."""
    awaited: list[Problem] = []
    named = case.library.chain(named_by(case.manifest) if case.can_read else [], awaited)
    if case.kind == "Cluster":
        tenant, has_default = _tenant(case, awaited)
        return Layers(case.kind, case.site, case.now, named, [], has_default, tenant), awaited
    secret = case.record.secret or (case.site.secret if case.is_first or case.site.layers_only else "")
    # A fallback would shadow a `default` that we cannot see, and that the operator is about to apply.
    defaults = case.library.defaults(awaited)
    return Layers(case.kind, case.site, case.now, named, defaults, bool(defaults), None, secret, case.can_read), awaited


def _tenant(case: Case, awaited: list[Problem]) -> tuple[Manifest | None, bool]:
    """And whether `default` has reached it. A complete one counts as it is stored. Another is completed in memory."""
    if case.tenant is None:
        name = paths.get(case.manifest, *repositories.TENANT_REF)
        reason = f"its tenant {name} does not exist" if name else "it has no spec.tenantRef.name"
        awaited.append(Problem((), reason, "missing-tenant"))
        return None, False
    record = provenance.read(case.tenant)
    tenant, site = case.tenant | {"kind": "Tenant"}, Site(case.site.namespace, layers_only=True)
    if record.state == "complete" and not record.default and names.DEFAULT_TEMPLATE in case.library:
        late = complete(tenant, None, None, case.library, site, case.now)  # It came before `default` did.
        return late.manifest, provenance.read(late.manifest).default
    if record.state == "complete" or not case.can_read:
        return tenant, record.default
    # As an edit, since a tenant without a record may be an old one, which a new rule must not block.
    done = complete(tenant, tenant, None, case.library, site, case.now, Intent("additions"))
    causes = [each for each in done.problems if each.severity == "error" or each.code == "unknown-template"]
    if not causes or (done.errors and record.state == "new"):
        return done.accepted(), names.DEFAULT_TEMPLATE in case.library
    what = "waits for a template" if causes[0].code == "unknown-template" else "cannot be filled"
    awaited.append(Problem((), f"its tenant {names.name_of(tenant)} {what}: {causes[0]}", "missing-tenant"))
    return None, False


def _own(case: Case, filling: Filling, late: bool) -> dict[paths.Path, str]:
    """The own fields to record. They are worked out anew only along with other changes, to spare the fleet writes."""
    unresolved = case.dropped & filling.unfilled.keys()
    if case.occasion or late or filling.sources != case.stored.sources:
        shadowed = [path for path, offer in filling.offers.items() if offer.value and _is_own(case, filling, path)]
        return dict.fromkeys([*shadowed, *(unresolved & case.record.own.keys())], "")
    return {path: value for path, value in case.record.own.items() if path not in case.dropped - unresolved}


def _is_own(case: Case, filling: Filling, path: paths.Path) -> bool:
    return path not in filling.sources and bool(paths.get(filling.manifest, *path) or case.omitted(path))


def _overrides(case: Case, filling: Filling) -> list[Change]:
    found = []
    for path, offer in sorted(filling.offers.items()):
        if offer.value and (_is_own(case, filling, path) or filling.sources.get(path) == REMOVED):
            present = paths.get(filling.manifest, *path)
            if paths.without_zeros(present) != paths.without_zeros(offer.value):
                found.append(Change(path, present, offer.value))
    return found


def _follow_copies(case: Case, result: Completion, record: Record) -> None:
    manifest = result.manifest
    reset = [outer for outer, inner in copies.COPIES.items() if inner in case.intent.reset and not result.errors]
    copies.follow(manifest, record, case.tied + reset)
    for outer in copies.differing(manifest, record):
        inner = copies.COPIES[outer]
        result.overrides.append(Change(inner, paths.get(manifest, *inner), paths.get(manifest, *outer)))
        if not case.is_edit or paths.get(manifest, *outer) != paths.get(case.previous, *outer):
            result.problems.append(copies.warning(manifest, outer))


def _write_record(case: Case, manifest: Manifest, record: Record) -> None:
    """A record that means the same keeps its text."""
    text = names.annotation(case.draft, names.SOURCES) or names.annotation(case.previous or {}, names.SOURCES)
    if record == case.stored:
        if text:
            paths.put(manifest, provenance.ANNOTATION, text)
    elif record.sources or not case.site.layers_only:
        provenance.write(manifest, record)
    else:
        paths.remove(manifest, provenance.ANNOTATION)
