"""A Preview holds objects as they would be stored, and where each part came from, for `render`, `test` and `lint`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from lieutenant_shim import provisioning
from lieutenant_shim.lint import findings, resource_templates
from lieutenant_shim.lint.findings import Finding
from lieutenant_shim.model import Manifest, masking, names, paths, times, validation
from lieutenant_shim.model.problems import Problem, Severity
from lieutenant_shim.model.resources import TEMPLATE
from lieutenant_shim.settings import Settings
from lieutenant_shim.templating import claims, managers, origins, ownership, repositories, roads
from lieutenant_shim.templating.complete import complete, effective_tenant
from lieutenant_shim.templating.context import Context, Site
from lieutenant_shim.templating.edit import Edit
from lieutenant_shim.templating.library import Library
from lieutenant_shim.yamlfiles import Document

_NAMESPACE = ("metadata", "namespace")
_SEVERITIES: dict[str, Severity] = {"Failed": "error", "Waiting": "warning", "Skipped": "note"}


class PreviewResult(NamedTuple):
    manifest: Manifest
    origins: dict[paths.Path, str]
    """Each field has its origin here. A resource has only one, at its kind."""


class Preview:
    """A Preview takes valid documents. An object that is refused has findings and no result."""

    def __init__(self, documents: Sequence[Document], settings: Settings) -> None:
        self.results: list[PreviewResult] = []
        self.findings: list[Finding] = []
        self.refusals: dict[str, list[Problem]] = defaultdict(list)
        """These are listed by the tenant or cluster that cannot be filled, or for which a resource fails."""
        self._documents, self._now = documents, times.now()
        self._site = Site(settings.namespace, settings.api_secret_ref_name, settings.instance or None)
        self._by_name = {names.describe(document.manifest): document for document in documents if document.kind}
        self._library = Library.of(item.manifest for item in self._of(names.TENANT_TEMPLATE))
        self._tenants: dict[str, Manifest] = {}
        self._claims: dict[str, list[claims.Claim]] = defaultdict(list)
        for document in self._of(names.TENANT):
            if tenant := self._add(document):
                self._tenants[names.name_of(tenant)] = tenant
        clusters = [cluster for document in self._of(names.CLUSTER) if (cluster := self._add(document))]
        for document in self._of(TEMPLATE):
            self._add_resources(document, [*self._tenants.values(), *clusters])

    def _of(self, kind: names.Kind) -> list[Document]:
        return [document for document in self._documents if document.kind == kind.kind]

    def _context(self, manifest: Manifest) -> Context:
        tenant = self._tenants.get(paths.get(manifest, *repositories.TENANT_REF))
        return Context(self._library, tenant, self._site, self._now)

    def _add(self, document: Document) -> Manifest | None:
        manifest = validation.without_nulls(document.manifest)
        # A file stands for what an apply would send, unless it was written out from a store or by `render`.
        was_stored = names.annotation(manifest, names.SOURCES) or paths.get(manifest, "metadata", "uid")
        edit = Edit(manifest, stated=() if was_stored else managers.spelt_out(manifest))
        done = complete(edit, self._context(manifest), roads.OFFLINE)
        if done.errors:
            self.refusals[names.describe(manifest)] += done.errors
        outdated = [] if done.errors or done.occasion or not self._library else self._outdated(done.manifest)
        shared = [] if done.errors else self._shared_repository(done.manifest)
        self.findings += [self._finding(document, problem) for problem in (*done.problems, *outdated, *shared)]
        if done.errors:
            return None
        explained = self._origins(document, done.manifest)
        for path in explained.keys() & {problem.path for problem in outdated}:
            explained[path] += ", as it was then"
        self.results.append(PreviewResult(done.manifest, explained))
        # Templates see the API's namespace, but the output leaves the choice to kubectl.
        namespace = paths.get(manifest, *_NAMESPACE) or self._site.namespace
        placed: Manifest = paths.patched(done.manifest, {"metadata": {"namespace": namespace}})
        return placed

    def _outdated(self, stored: Manifest) -> list[Problem]:
        """Return a warning for each value from an earlier fill that the given templates no longer say."""
        context = self._context(stored)
        if context.tenant:
            context = replace(context, tenant=effective_tenant(context.tenant, context, rolled_out=True).manifest)
        done = complete(Edit.empty(stored), context, roads.ROLLOUT)
        if done.errors:
            return []
        problems = []
        for changes, outlook in ((done.applied, "rollout would change it"), (done.held, "it is held")):
            for path, *values, _ in changes:
                old, new = masking.hide(path, *values)
                reason = f"is {shown(old)} from an earlier fill, where these templates give {shown(new)}; {outlook}"
                problems.append(Problem.warning("outdated", reason, path))
        return problems

    def _shared_repository(self, manifest: Manifest) -> list[Problem]:
        """Return a problem for each repository that an earlier object has too, since a store would refuse that."""
        problems = []
        for claim in claims.of(manifest):
            if rival := next(filter(claim.clashes, self._claims[claim.path]), None):
                problems.append(claim.shared_with(f"{rival.kind.kind} {rival.name}"))
            self._claims[claim.path].append(claim)
        return problems

    def _add_resources(self, document: Document, owners: list[Manifest]) -> None:
        invalid = [found for found in resource_templates.check(document) if found.rule == "resource-template"]
        self.findings += invalid
        given = [item.manifest for item in self._documents if not item.kind]
        # Each preview reads all that is given, so a large fleet is given only to a template that looks at it.
        sought = [paths.get(entry, "related", "kind") for entry in document.manifest["spec"]["resources"]]
        given += [owner for owner in owners if owner["kind"] in sought]
        if document.manifest["spec"]["owners"]["kind"] == "Fleet":
            namespace = paths.get(document.manifest, *_NAMESPACE) or self._site.namespace
            owners = [provisioning.fleet_owner(namespace, owners)]
        for owner in () if any(found.severity == "error" for found in invalid) else owners:
            tenant = self._tenants.get(paths.get(owner, *repositories.TENANT_REF))
            for number, wave in enumerate(provisioning.preview(document.manifest, owner, tenant, given) or (), 1):
                for step in wave:
                    self._add_step(document, names.describe(owner), number, step)

    def _add_step(self, document: Document, owner: str, wave: int, step: provisioning.ResourceStep) -> None:
        template = names.describe(document.manifest)
        origin = f"{template}, entry {step.entry}, wave {wave}, for {owner}"
        self.results += [PreviewResult(made, {("kind",): origin}) for made in step.objects]
        if step.state != "Ready":
            index = [entry["name"] for entry in document.manifest["spec"]["resources"]].index(step.entry)
            reason = f"{step.entry} is {step.state} for {owner}: {step.reason}"
            path = ("spec", "resources", index)
            self.findings.append(findings.found(document, _SEVERITIES[step.state], "", path, reason))
        if step.state == "Failed":
            self.refusals[owner].append(Problem((), step.reason, holder=f"{template}, entry {step.entry}"))

    def _finding(self, document: Document, problem: Problem) -> Finding:
        """Return a finding that points into the template if the fault is in its field, and else at the object."""
        name = names.describe(document.manifest)
        source = self._by_name.get(f"TenantTemplate {problem.template}" if problem.template else problem.holder)
        if problem.holder and source and problem.path and source.has(problem.path):
            return findings.located(source, problem._replace(reason=f"{problem.reason} (filling {name})"))
        place = document.position(() if problem.holder else problem.path)
        return Finding(document.file, *place, problem.severity, problem.code, f"{name}: {problem}")

    def _origins(self, document: Document, manifest: Manifest) -> dict[paths.Path, str]:
        tenant = self._tenants.get(paths.get(manifest, *repositories.TENANT_REF))

        def origin(field: origins.Field) -> str:
            if field.layer or paths.get(document.manifest, *field.path) is not None:
                return field.origin(f"tenant {names.name_of(tenant or {})}") or "the manifest"
            return "LIEUTENANT_INSTANCE" if field.path == ownership.INSTANCE else "the manifest's URL"

        return {field.path: origin(field) for field in origins.fields(manifest, tenant)}


def shown(value: Any) -> str:
    return "nothing" if value is None else orjson.dumps(value).decode()
