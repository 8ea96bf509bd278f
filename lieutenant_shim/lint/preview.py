"""What `render`, `test` and `lint` work out: objects as they would be stored, and where each part came from."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from lieutenant_shim import provisioning
from lieutenant_shim.lint import findings, resource_templates
from lieutenant_shim.lint.findings import Finding
from lieutenant_shim.model import Manifest, names, paths, times, validation
from lieutenant_shim.model.problems import Problem, Severity
from lieutenant_shim.model.resources import TEMPLATE
from lieutenant_shim.settings import Settings
from lieutenant_shim.templating import edits, leaves, provenance, repositories
from lieutenant_shim.templating.complete import Intent, Site, complete
from lieutenant_shim.templating.library import Library
from lieutenant_shim.yamlfiles import Document

_NAMESPACE = ("metadata", "namespace")
_LAYERS = {
    provenance.SECRET: "DEFAULT_API_SECRET_REF_NAME",
    provenance.FALLBACK: "DEFAULT_API_SECRET_REF_NAME's fallback",
}
_SEVERITIES: dict[str, Severity] = {"Failed": "error", "Waiting": "warning", "Skipped": "note"}


class PreviewResult(NamedTuple):
    manifest: Manifest
    origins: dict[paths.Path, str]
    """By field. A resource has one origin, at its kind."""


class Preview:
    """Takes valid documents. An object that is refused has findings and no result."""

    def __init__(self, documents: Sequence[Document], settings: Settings) -> None:
        self.results: list[PreviewResult] = []
        self.findings: list[Finding] = []
        self.refusals: dict[str, list[Problem]] = defaultdict(list)
        """By the tenant or cluster that cannot be filled, or for which a resource fails."""
        self._documents, self._site, self._now = documents, Site.offline(settings), times.now()
        self._by_name = {names.describe(document.manifest): document for document in documents if document.kind}
        self._library = Library.of(item.manifest for item in self._of(names.TENANT_TEMPLATE))
        self._tenants: dict[str, Manifest] = {}
        self._rolled_out: dict[str, Manifest] = {}
        """The stored tenants among them, as the given templates would leave them."""
        self._repositories: dict[object, str] = {}
        for document in self._of(names.TENANT):
            if tenant := self._add(document):
                self._tenants[names.name_of(tenant)] = tenant
        clusters = [cluster for document in self._of(names.CLUSTER) if (cluster := self._add(document))]
        for document in self._of(TEMPLATE):
            self._add_resources(document, [*self._tenants.values(), *clusters])

    def _of(self, kind: names.Kind) -> list[Document]:
        return [document for document in self._documents if document.kind == kind.kind]

    def _add(self, document: Document) -> Manifest | None:
        manifest = validation.without_nulls(document.manifest)
        tenant = self._tenants.get(paths.get(manifest, *repositories.TENANT_REF))
        done = complete(manifest, None, tenant, self._library, self._site, self._now)
        if done.errors:
            self.refusals[names.describe(manifest)] += done.errors
        outdated = [] if done.errors or done.occasion or not self._library else self._outdated(done.manifest)
        shared = [] if done.errors else self._shared_repository(done.manifest)
        self.findings += [self._finding(document, problem) for problem in (*done.problems, *outdated, *shared)]
        if done.errors:
            return None
        origins = self._origins(document, done.manifest)
        for path in origins.keys() & {problem.path for problem in outdated}:
            origins[path] += ", as it was then"
        self.results.append(PreviewResult(done.manifest, origins))
        # Templates see the API's namespace, but the output leaves the choice to kubectl.
        namespace = paths.get(manifest, *_NAMESPACE) or self._site.namespace
        placed: Manifest = paths.patched(done.manifest, {"metadata": {"namespace": namespace}})
        return placed

    def _outdated(self, stored: Manifest) -> list[Problem]:
        """An object that was filled before keeps its values, which the given templates may no longer say."""
        name = paths.get(stored, *repositories.TENANT_REF)
        tenant = self._rolled_out.get(name) or self._tenants.get(name)
        done = complete(stored, None, tenant, self._library, self._site, self._now, Intent(follow="all"))
        if done.errors:
            return []
        if stored["kind"] == names.TENANT.kind:
            self._rolled_out[names.name_of(stored)] = done.manifest
        problems = []
        for changes, outlook in ((done.changes, "rollout would change it"), (done.held, "it is held")):
            for path, old, new in changes:
                reason = f"is {shown(old)} from an earlier fill, where these templates give {shown(new)}; {outlook}"
                problems.append(Problem.warning("outdated", reason, path))
        return problems

    def _shared_repository(self, manifest: Manifest) -> list[Problem]:
        identity, name = repositories.identity(manifest), names.describe(manifest)
        if identity and (first := self._repositories.setdefault(identity, name)) != name:
            return [
                Problem.warning(
                    "shared-repository",
                    f"this repository is also that of {first}",
                    repositories.NAME if len(identity) > 1 else repositories.URL,
                )
            ]
        return []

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
        """Points into the template if the fault is in one of its fields, and otherwise at the object."""
        name = names.describe(document.manifest)
        source = self._by_name.get(f"TenantTemplate {problem.template}" if problem.template else problem.holder)
        if problem.holder and source and problem.path and source.has(problem.path):
            return findings.located(source, problem._replace(reason=f"{problem.reason} (filling {name})"))
        place = document.position(() if problem.holder else problem.path)
        return Finding(document.file, *place, problem.severity, problem.code, f"{name}: {problem}")

    def _origins(self, document: Document, manifest: Manifest) -> dict[paths.Path, str]:
        shape = leaves.TENANT_SPEC if document.kind == names.TENANT.kind else leaves.CLUSTER_SPEC
        origins = {
            leaf.path: "LIEUTENANT_INSTANCE" if paths.get(document.manifest, *leaf.path) is None else "the manifest"
            for leaf in leaves.split(manifest.get("spec"), shape, ("spec",), document.kind)
            if leaf.path == edits.INSTANCE or paths.get(document.manifest, *leaf.path) is not None
        }
        tenant = paths.get(manifest, *repositories.TENANT_REF)
        inherited = provenance.read(self._tenants.get(tenant) or {}).sources
        for path, source in provenance.intact(manifest, provenance.read(manifest).sources).items():
            origins[path] = _layer(source)
            if source.layer == provenance.TENANT:
                behind = inherited.get(("spec", "clusterTemplate", *path[1:]))
                origins[path] = f"{_layer(behind)}, through tenant {tenant}" if behind else f"tenant {tenant}"
        return origins


def shown(value: Any) -> str:
    return "nothing" if value is None else orjson.dumps(value).decode()


def _layer(source: provenance.Source) -> str:
    return f"template {source.template}" if source.template else _LAYERS.get(source.layer, source.layer)
