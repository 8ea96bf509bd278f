"""An Admission decides on one write. It reads what `complete` needs, and writes nothing.

It reads afresh each time. A watch would be quicker, but it lags, and a first repository from a stale template stays.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from lieutenant_shim import errors, lint
from lieutenant_shim.fleet import audit, commit, moves
from lieutenant_shim.fleet.libraries import Libraries, used_by
from lieutenant_shim.fleet.single_flight import SingleFlights
from lieutenant_shim.kube.client import url
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend
from lieutenant_shim.templating import provenance, reports, repositories, roads
from lieutenant_shim.templating.complete import complete
from lieutenant_shim.templating.completion import Completion
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import named_by
from lieutenant_shim.webhook.guards import Guards
from lieutenant_shim.webhook.reviews import Request, Verdict

_KINDS = (names.TENANT.kind, names.CLUSTER.kind, names.TENANT_TEMPLATE.kind)
_USERS_SHOWN = 3


class Admission:
    def __init__(self, backend: KubernetesBackend, settings: Settings) -> None:
        self._backend, self._namespace = backend, settings.namespace
        self._libraries = Libraries(backend)
        self._tenants = SingleFlights(self._read_tenant)
        self._guards = Guards(backend, self._context)
        self._site = Site(
            settings.namespace, settings.api_secret_ref_name, settings.instance or None, operator_may_follow=True
        )

    def decide(self, request: Request) -> Verdict:
        """Return the verdict on a write. It raises if Kubernetes cannot be read, so that the write fails."""
        new, old = request.new, request.old
        is_ours = request.kind.group == names.TENANT.group and request.kind.kind in _KINDS and not request.subresource
        if not is_ours or paths.get(old, "metadata", "deletionTimestamp"):
            return Verdict()
        if request.namespace != self._namespace:
            return Verdict(warnings=[f"not filled: this webhook serves the namespace {self._namespace}"])
        if request.kind.kind == names.TENANT_TEMPLATE.kind:
            return Verdict(warnings=self._lint(new) if new else self._in_use(old or {}))
        if new:
            verdict = self._guards.of_write(request, self._fill(request, new, old))
        else:
            verdict = self._guards.of_deletion(request, old or {})
        after = verdict.manifest or new
        if not verdict.refusal and ((changed := audit.changes(old, after)) or not (old and new)):
            audit.write(old, after, changed, user=request.user.username, via="webhook", dry_run=request.dry_run)
        return verdict

    def _fill(self, request: Request, new: Manifest, old: Manifest | None) -> Verdict:
        """Return what to store in the place of a write, or why it is refused."""
        try:
            # Kubernetes drops the status of a new object, but only after this review.
            edit = Edit(new if old else paths.patched(new, {"status": None}), old)
            brings_record = _record(new) not in (None, _record(old)) and not provenance.is_copy(new)
            if request.is_our_create or (brings_record and not old):
                return Verdict()  # It is complete, or a restore.
            commit.check_limits(new, old)
            done = self._complete(request, edit)
        except (errors.TooLarge, errors.TemplateError) as error:
            done = Completion(new, "refused", error.problems)
        if any(problem.code == "newer-format" for problem in done.errors):
            return Verdict(warnings=[f"not filled: {problem}" for problem in done.errors])
        warnings = list(map(str, done.warnings))
        try:
            filled = done.accepted()
        except errors.ShimError as refusal:
            return Verdict(warnings=warnings, refusal=refusal)
        if brings_record:  # Whoever wrote that record has completed the object, so the write is only checked.
            return Verdict()
        return Verdict(new | filled, warnings)

    def _complete(self, request: Request, edit: Edit) -> Completion:
        """Complete an edit. Most updates need no template, and then Kubernetes is not asked."""
        new, old = edit.manifest, edit.previous
        is_own_account = request.user.username == f"system:serviceaccount:{self._namespace}:{names.name_of(new)}"
        if old and is_own_account and edit.kind == names.CLUSTER.kind:
            context = self._context(new) if reports.needs_templates(new, old) else Context(None)
            return reports.take_report(new, old, context, roads.WEBHOOK)
        done = complete(edit, self._context(new) if edit.needs_templates else Context(None), roads.WEBHOOK)
        # A rollout writes a new record. It has checked the clusters itself, and knows which of them move along.
        is_move = edit.renames_templates and _record(new) in (None, _record(old))
        if old and edit.kind == names.TENANT.kind and is_move and not done.errors:
            clusters = list(self._backend.as_service().scan(names.CLUSTER, tenant=names.name_of(old)))
            context = Context(self._libraries.with_all_of(used_by(old, new, *clusters)), site=self._site)
            done.problems += moves.problems(old, done.manifest, clusters, context)
        return done

    def _context(self, manifest: Manifest) -> Context:
        tenant = self._tenant_of(manifest)
        return Context(self._libraries.with_all_of(used_by(manifest, tenant)), tenant, self._site)

    def _tenant_of(self, manifest: Manifest) -> Manifest | None:
        name = paths.get(manifest, *repositories.TENANT_REF)
        return self._tenants(name) if isinstance(name, str) and names.DNS_NAME.fullmatch(name) else None

    def _read_tenant(self, name: str) -> Manifest | None:
        with suppress(errors.NotFound):
            return self._backend.as_service().get(names.TENANT, name)
        return None

    def _lint(self, template: Manifest) -> list[str]:
        problems = lint.of_template(template, self._libraries.whole())
        return [str(problem) for problem in problems if problem.severity != "note"]

    def _in_use(self, template: Manifest) -> list[str]:
        users = list(islice(self._users_of(names.name_of(template)), _USERS_SHOWN + 1))
        shown = ", ".join(users[:_USERS_SHOWN]) + (" and more" if len(users) > _USERS_SHOWN else "")
        return [f"{names.describe(template)} is in use by {shown}; what it has filled stays"] if users else []

    def _users_of(self, name: str) -> Iterator[str]:
        library = self._libraries.whole()
        heirs = {other for other in library if name in library.ancestry([other])} | {name}
        yield from (f"TenantTemplate {heir}" for heir in sorted(heirs - {name}))
        for kind in (names.TENANT, names.CLUSTER):
            for item in self._backend.client.items(url(kind, self._namespace), metadata_only=True):
                if heirs & {*named_by(item), names.DEFAULT_TEMPLATE}:
                    yield f"{kind.kind} {names.name_of(item)}"


def _record(manifest: Manifest | None) -> object:
    return paths.get(manifest, *provenance.ANNOTATION)
