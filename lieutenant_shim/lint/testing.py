"""This module runs a TemplateTest: it previews what the test gives, and compares that with what it expects."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

from lieutenant_shim.lint import absences, fields, findings
from lieutenant_shim.lint.findings import Finding
from lieutenant_shim.lint.preview import Preview, PreviewResult, shown
from lieutenant_shim.model import masking, names, paths
from lieutenant_shim.model.problems import FieldPath
from lieutenant_shim.settings import Settings
from lieutenant_shim.templating import repositories
from lieutenant_shim.yamlfiles import Document, schema

_RULE = "template-test"
_SLIPS = ("bad-declaration", "unknown-template", "cycle", "unreadable", "limit")
"""These problems mean that a template or the test itself is broken, whatever the object is like."""


class Difference(NamedTuple):
    """A Difference is a field that is not as expected. `test -o json` prints it, so its names never change."""

    object: str
    field: str
    expected: Any
    actual: Any
    origin: str


class Failure(NamedTuple):
    finding: Finding
    difference: Difference | None = None


class Outcome(NamedTuple):
    test: Document
    failures: list[Failure]
    warnings: list[Finding]
    """These warnings fail no test, but may explain why one failed."""


def check(test: Document) -> Iterator[Finding]:
    """Yield what is wrong with a valid TemplateTest before it runs."""
    spec = test.manifest["spec"]
    if not any(map(spec.get, ("expect", "refused", "absent"))):
        reason = "this test checks nothing; give it expect, refused or absent"
        yield findings.found(test, "error", _RULE, ("spec",), reason)
    given = test.inside("given")
    for document in given:
        if not document.manifest["kind"] or not document.manifest["apiVersion"]:
            yield findings.found(document, "error", _RULE, (), "a manifest needs an apiVersion and a kind")
    yield from (finding for finding in fields.check(given) if finding.rule not in fields.KUBECTL_RULES)
    for document in test.inside("expect"):
        if not document.manifest["kind"] or not schema.name_of(document):
            yield findings.found(document, "error", _RULE, (), "an expected object needs a kind and a metadata.name")
        # Otherwise a misspelt field that is expected to be absent would always pass.
        for unknown in schema.unknown_keys(document) if document.kind else ():
            if unknown.mend:
                yield findings.found(document, "error", "misspelt-key", unknown.path, unknown.problem.reason)


def run(test: Document, templates: Sequence[Document], settings: Settings) -> Outcome:
    """Run one test. A template that the test gives takes the place of the one of its name."""
    if faults := [Failure(finding) for finding in check(test) if finding.severity == "error"]:
        return Outcome(test, faults, [])
    given = test.inside("given")
    replaced = {names.describe(document.manifest) for document in given if document.kind}
    documents = [*(each for each in templates if names.describe(each.manifest) not in replaced), *given]
    preview = Preview(documents, settings)
    failures = list(map(Failure, _refusals(test, preview)))
    failures += [
        Failure(each) for each in preview.findings if (each.severity, each.rule) == ("error", "resource-template")
    ]
    for expected in test.inside("expect"):
        failures += _expectation(expected, preview)
    for index, absent in enumerate(test.manifest["spec"].get("absent") or ()):
        for reason in absences.faults(absent["kind"], absent["name"], documents, preview):
            failures.append(Failure(findings.found(test, "error", _RULE, ("spec", "absent", index), reason)))
    failures += map(Failure, _orphans(given))
    return Outcome(test, failures, [finding for finding in preview.findings if finding.severity == "warning"])


def _refusals(test: Document, preview: Preview) -> Iterator[Finding]:
    given = {names.describe(document.manifest): document for document in test.inside("given")}
    listed = set()
    for index, refusal in enumerate(test.manifest["spec"].get("refused") or ()):
        name, part = f"{refusal['kind']} {refusal['name']}", refusal.get("reason") or ""
        listed.add(name)
        problems = preview.refusals.get(name, [])
        texts = [str(problem) for problem in problems]
        if name not in given and not texts:
            reason = f"{name} is not among the given manifests{names.nearest(name, given)}"
        elif not texts:
            reason = f"{name} was not refused"
        elif slips := [
            each for each in problems if each.code in _SLIPS and not (part and each.reason.startswith(part))
        ]:
            reason = f"{name} was refused for a fault of the templates or of the test: {slips[0]}"
        elif not any(_holds(text, part) for text in texts):
            reason = f"{name} was refused, but not with {shown(part)}: {'; '.join(texts)}"
        else:
            continue
        yield findings.found(test, "error", _RULE, ("spec", "refused", index), reason)
    for name, problems in preview.refusals.items():
        for problem in problems if name not in listed else ():
            yield findings.found(given.get(name, test), "error", _RULE, (), f"{name} was refused: {problem}")


def _orphans(given: list[Document]) -> Iterator[Finding]:
    """Find clusters whose tenant is misspelt. They get so little that they would meet any expectation of a null."""
    tenants = [schema.name_of(document) for document in given if document.kind == names.TENANT.kind]
    for document in given if tenants else ():
        tenant = paths.get(document.manifest, *repositories.TENANT_REF) or ""
        if document.kind == names.CLUSTER.kind and tenant not in tenants:
            reason = f"its tenant {tenant!r} is not among the given manifests{names.nearest(tenant, tenants)}"
            yield findings.found(document, "error", _RULE, (), f"{names.describe(document.manifest)}: {reason}")


def _holds(text: str, part: str) -> bool:
    """Return whether the text has the part in whole words, so that `facts.zone` is not found in `facts.zone_id`."""
    return bool(re.search(rf"(?!(?<=\w)\w){re.escape(part)}(?!(?<=\w)\w)", text))


def _expectation(expected: Document, preview: Preview) -> Iterator[Failure]:
    name = names.describe(expected.manifest)
    wanted = {key: value for key, value in expected.manifest.items() if value != ""}
    namespace = paths.get(wanted, "metadata", "namespace")
    namesakes = [result for result in preview.results if names.describe(result.manifest) == name]
    matches = [each for each in namesakes if namespace in (None, paths.get(each.manifest, "metadata", "namespace"))]
    if len(matches) == 1:
        yield from _compare(expected, wanted, matches[0])
        return
    if matches:
        reason = f"{len(matches)} objects are called {name}; say which by its metadata.namespace"
    elif namesakes:
        reason = f"no {name} results in the namespace {namespace}"
    elif name in preview.refusals:
        reason = f"no {name} results, as it was refused"
    else:
        reason = f"no {name} results{names.nearest(name, (names.describe(each.manifest) for each in preview.results))}"
    yield Failure(findings.found(expected, "error", _RULE, (), reason))


def _compare(expected: Document, wanted: Any, result: PreviewResult) -> Iterator[Failure]:
    name = names.describe(result.manifest)
    hidden = masking.hide((), wanted, result.manifest)
    for path in _differences(wanted, result.manifest, ()):
        value, actual = (reduce(_member, path, each) for each in hidden)
        holders = [origin for held, origin in result.origins.items() if path[: len(held)] == held or held == ("kind",)]
        origin = holders[0] if holders else ""
        message = f"{name}: {paths.dotted(path)}: expected {shown(value)}, but got {shown(actual)}"
        message += origin and f" from {origin}"
        finding = Finding(expected.file, *expected.position(path), "error", _RULE, message)
        yield Failure(finding, Difference(name, paths.dotted(path), value, actual, origin))


def _member(holder: Any, key: str | int) -> Any:
    return holder[key] if isinstance(key, int) else paths.get(holder, key)


def _differences(expected: Any, actual: Any, path: FieldPath) -> Iterator[FieldPath]:
    """Yield where two values differ. A map may have more keys than are expected, but a list no more items."""
    if isinstance(expected, dict) and (isinstance(actual, dict) or (expected and actual is None)):
        for key, value in expected.items():
            yield from _differences(value, paths.get(actual, key), (*path, key))
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (value, item) in enumerate(zip(expected, actual, strict=True)):
            yield from _differences(value, item, (*path, index))
    elif expected != actual or isinstance(expected, bool) != isinstance(actual, bool):
        yield path
