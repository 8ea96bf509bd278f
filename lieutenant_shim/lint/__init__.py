"""This package finds mistakes in manifests before any tenant exists. Each module holds one family of checks."""

from collections.abc import Iterator, Sequence

from lieutenant_shim.lint import (
    contract,
    fields,
    layering,
    operator_conflicts,
    parents,
    reads,
    repositories,
    resource_templates,
    strings,
    testing,
)
from lieutenant_shim.lint.findings import Finding, located
from lieutenant_shim.lint.preview import Preview
from lieutenant_shim.model import Manifest, names, resources, template_tests
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.settings import Settings
from lieutenant_shim.templating import layers
from lieutenant_shim.templating.library import Library, named_by
from lieutenant_shim.yamlfiles import Document, schema

__all__ = ["Finding", "check", "of_template"]

# Of what filling an object reports, these have checks of their own, or only say that a file is not here.
_REPORTED_OTHERWISE = {
    "unknown-template",
    "cycle",
    "missing-tenant",
    "misplaced",
    "bad-declaration",
    "outdated",
}
_NEED_DEFAULT = {"no-repository", "no-path", "pipeline"}
_ERRORS = {"shared-repository", "missing-input", "bad-input", "wrong-kind", "same-group"}
_ELSEWHERE = "; if it is in another file, lint that too"


def check(documents: Sequence[Document], *, complete: bool = True) -> list[Finding]:
    """Return the findings about our own kinds. Unless `complete`, a template may be in a file that is not here."""
    findings = list(fields.check(documents))
    valid = [document for document in documents if document.kind and not schema.problems(document)]
    complete = complete and len(valid) == sum(bool(document.kind) for document in documents)
    first = {names.describe(document.manifest): document for document in reversed(valid)}
    library = Library.of(each.manifest for each in first.values() if each.kind == names.TENANT_TEMPLATE.kind)
    tenants = {names.name_of(each.manifest): each.manifest for each in first.values() if each.kind == names.TENANT.kind}
    fillable = []
    for document in valid:
        if document.kind == resources.TEMPLATE.kind:
            findings += resource_templates.check(document)
        elif document.kind == template_tests.KIND:
            findings += testing.check(document)
        else:
            problems = _problems(document.manifest, library, tenants, complete, _ELSEWHERE)
            findings += (located(document, problem) for problem in problems)
            fillable += [document] * (first[names.describe(document.manifest)] is document)
    reported = {(finding.file, finding.line) for finding in findings if finding.severity == "error"}
    filling = _of_filling(Preview(fillable, Settings()), names.DEFAULT_TEMPLATE in library, complete)
    return findings + [finding for finding in filling if (finding.file, finding.line) not in reported]


def of_template(manifest: Manifest, library: Library) -> list[Problem]:
    """Return the problems of one stored TenantTemplate, without its parents' own. A problem's code is its rule."""
    name = names.name_of(manifest)
    manifest = manifest | {"kind": names.TENANT_TEMPLATE.kind}
    problems = _problems(manifest, Library(library | {name: manifest}), {}, complete=True)
    return [layers.blame(problem, manifest) for problem in problems]


def _problems(
    manifest: Manifest, library: Library, tenants: dict[str, Manifest], complete: bool, advice: str = ""
) -> Iterator[Problem]:
    is_template = manifest["kind"] == names.TENANT_TEMPLATE.kind
    named = [names.name_of(manifest)] if is_template else named_by(manifest)
    rules = reads.rules(library.family([*named, names.DEFAULT_TEMPLATE]))
    certain = [entry for entry, rule in rules.items() if rule.required or rule.default]
    yield from parents.check(manifest, library, complete, advice)
    yield from strings.check(manifest, manifest["kind"], certain)
    yield from contract.misplaced(manifest)
    yield from operator_conflicts.check(manifest, library)
    if is_template:
        chain = parents.family(manifest, library)
        yield from contract.check(manifest, chain, library)
        yield from layering.check(manifest, chain, rules)
        yield from reads.check(manifest, library)
        yield from repositories.shared(manifest, library)


def _of_filling(preview: Preview, has_default: bool, complete: bool) -> Iterator[Finding]:
    """Yield what filling finds.

    Only a broken contract or name is an error, as the rest may look otherwise where the object is really made.
    """
    for finding in preview.findings:
        if finding.rule in _REPORTED_OTHERWISE or (finding.rule in _NEED_DEFAULT and not has_default):
            continue
        is_error = finding.rule == "bad-name" or (complete and finding.rule in _ERRORS and finding.severity == "error")
        yield finding._replace(severity="error" if is_error else "warning")
