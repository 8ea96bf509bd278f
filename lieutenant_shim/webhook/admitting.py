"""Decides on one write. It reads what `complete` needs, and writes nothing.

It reads afresh each time. A watch would be quicker, but it lags, and a first repository from a stale template stays.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from lieutenant_shim import errors, lint
from lieutenant_shim.fleet.libraries import Libraries, used_by
from lieutenant_shim.fleet.single_flight import SingleFlights
from lieutenant_shim.kube.client import url
from lieutenant_shim.model import Manifest, limits, names, paths, times
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend
from lieutenant_shim.templating import provenance, repositories
from lieutenant_shim.templating.complete import Completion, Intent, Site, complete
from lieutenant_shim.templating.library import named_by
from lieutenant_shim.webhook.guards import Guards
from lieutenant_shim.webhook.reviews import Request, Verdict

_KINDS = (names.TENANT.kind, names.CLUSTER.kind, names.TENANT_TEMPLATE.kind)
_FACTS = ("spec", "facts")
_USERS_SHOWN = 3


class Admission:
    def __init__(self, backend: KubernetesBackend, settings: Settings) -> None:
        self._backend, self._namespace = backend, settings.namespace
        self._libraries = Libraries(backend)
        self._tenants = SingleFlights(self._read_tenant)
        self._guards = Guards(backend)
        self._site = Site.webhook(settings)

    def decide(self, request: Request) -> Verdict:
        """Raises if Kubernetes cannot be read, so that the configuration's `failurePolicy` decides."""
        new, old = request.new, request.old
        is_ours = request.kind.group == names.TENANT.group and request.kind.kind in _KINDS and not request.subresource
        if not is_ours or paths.get(old, "metadata", "deletionTimestamp"):
            return Verdict()
        if request.namespace != self._namespace:
            return Verdict(warnings=[f"not filled: this webhook serves the namespace {self._namespace}"])
        if request.kind.kind == names.TENANT_TEMPLATE.kind:
            return Verdict(warnings=self._lint(new) if new else self._in_use(old or {}))
        if not new:
            return self._guards.of_deletion(request, old or {})
        return self._guards.of_write(request, self._fill(request, new, old))

    def _fill(self, request: Request, new: Manifest, old: Manifest | None) -> Verdict:
        if request.is_our_create or (_record(new) and _record(new) != _record(old)):
            return Verdict()  # The API, a command or the controller has seen to it.
        if problems := limits.problems(new, old):
            return Verdict(refusal=errors.TooLarge("; ".join(map(str, problems))))
        own_account = f"system:serviceaccount:{self._namespace}:{names.name_of(new)}"
        is_report = bool(old) and request.user.username == own_account
        return self._write(new, old, Intent(report=is_report, applied=request.applied))

    def _write(self, new: Manifest, old: Manifest | None, intent: Intent) -> Verdict:
        done = self._complete(new, old, intent)
        if any(problem.code == "newer-format" for problem in done.errors):
            return Verdict(warnings=[f"not filled: {problem}" for problem in done.errors])
        warnings = list(map(str, done.warnings))
        if done.errors:
            return Verdict(warnings=warnings, refusal=errors.TemplateError.of(*done.errors))
        if intent.report:
            return Verdict(_report(new, old or {}, done.manifest), warnings)
        # An edit shows in the record's digests as it is, so noting it is no reason to touch the write.
        if _record(new) and not done.occasion and not done.changes and _labels(new) == _labels(done.manifest):
            return Verdict(warnings=warnings)
        return Verdict(done.manifest, warnings)

    def _complete(self, new: Manifest, old: Manifest | None, intent: Intent) -> Completion:
        now = times.now()
        if old:  # Most updates need no template, and then Kubernetes is not asked.
            done = complete(new, old, None, None, self._site, now, intent)
            if not done.lacked_templates and not done.errors:
                return done
        tenant = self._tenant_of(new)
        return complete(new, old, tenant, self._libraries.with_all_of(used_by(new, tenant)), self._site, now, intent)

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


def _labels(manifest: Manifest) -> object:
    return paths.get(manifest, "metadata", "labels")


def _report(new: Manifest, old: Manifest, completed: Manifest) -> Manifest:
    """Only the facts that were left out are taken over. The policy sees our patch as the cluster's own change."""
    result = paths.copy(new)
    for key in paths.diff(paths.get(old, *_FACTS) or {}, paths.get(new, *_FACTS) or {}):
        if (value := paths.get(completed, *_FACTS, key)) is None:
            paths.remove(result, (*_FACTS, key))
        else:
            paths.put(result, (*_FACTS, key), value)
    return result
