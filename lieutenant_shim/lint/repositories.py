"""This module checks that the strings which name a repository give each object a whole name of its own."""

import re
from collections.abc import Collection, Iterator

from lieutenant_shim import gotemplate
from lieutenant_shim.lint import reads
from lieutenant_shim.lint.findings import in_string
from lieutenant_shim.lint.reads import Entry, String
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem, Severity
from lieutenant_shim.templating import layers, scope
from lieutenant_shim.templating.library import Library

_URL, _PATH, _NAME = ("gitRepoURL",), ("gitRepoTemplate", "path"), ("gitRepoTemplate", "repoName")
_SPECS = {"Tenant": ("spec",), "Cluster": layers.CLUSTER_TEMPLATE}
_MAX_KEYS = 20
_MARK = "sample0value"


def shared(template: Manifest, library: Library) -> Iterator[Problem]:
    """Yield a problem wherever a template would give all of its clusters, or all tenants, one repository."""
    name = names.name_of(template)
    family, is_default = library.family([name, names.DEFAULT_TEMPLATE]), name == names.DEFAULT_TEMPLATE
    for kind, spec in _SPECS.items():
        url, group, repository = (paths.get(template, *spec, *field) for field in (_URL, _PATH, _NAME))
        a_group = next(filter(None, (paths.get(each, *spec, *_PATH) for each in family)), "")
        if re.search(r"[/:]\.git$", url or "") or (group and repository == ""):
            reason = "all would share one repository without a name; Helm empties {{ .Name }} in a chart"
            yield Problem((*spec, *(_URL if url else _NAME)), reason, "shared-repository")
        elif kind == "Cluster" or is_default:  # A template may well be one customer's.
            severity: Severity = "error" if is_default else "warning"
            reason = f"its {kind.lower()}s would share one repository; put {{{{ .Name }}}} into it"
            if url and not _varies(url, kind):
                yield Problem((*spec, *_URL), reason, "shared-repository", severity)
            elif repository and not _varies(repository, kind) and not _varies(a_group, kind):
                yield Problem((*spec, *_NAME), reason, "shared-repository", severity)


def _varies(text: str, kind: str) -> bool:
    """Return whether a string reads anything in which two tenants, or two clusters of one tenant, can differ."""
    common = ("Namespace", "Tenant") if kind == "Cluster" else ("Namespace",)
    try:
        return any(read[0] not in common for read in gotemplate.parse(text).reads(scope.blank(kind)))
    except gotemplate.Error:  # That is reported by itself.
        return True


def holes(string: String, text: str, certain: Collection[Entry]) -> Iterator[Problem]:
    """Yield a warning for each entry whose absence would only blank a part of a repository's name."""
    if string.path[len(_SPECS[string.kind]) :] not in (_URL, _PATH, _NAME):
        return
    found = [(read, entry) for read in string.reads() if (entry := reads.entry(read, string.kind))][:_MAX_KEYS]
    for (*holder, key), absent in found:
        if absent in certain or not _leaves_hole(string, absent, [entry for _, entry in found if entry != absent]):
            continue
        parent = ".".join(("", *holder))
        mend = f'make it a required input, or give a fallback, as in {{{{ or (index {parent} "{key}") "other" }}}}'
        reason = f"a {string.kind.lower()} without {parent}.{key} leaves a hole here; {mend}"
        use = re.search(rf'{holder[-1]}[.\s"`]+{re.escape(key)}\b', text)
        offset = text.rfind("{{", 0, use.start()) if use else text.find("{{")
        yield in_string("warning", "repository-hole", string.path, reason, text, max(offset, 0))


def _leaves_hole(string: String, absent: Entry, others: list[Entry]) -> bool:
    values = dict.fromkeys(others, "other")
    try:
        whole, without = _render(string, values | {absent: _MARK}), _render(string, values)
    except gotemplate.Error:
        return False
    return bool(without.holes) or (_MARK in whole.text and whole.text.replace(_MARK, "") == without.text)


def _render(string: String, values: dict[Entry, str]) -> gotemplate.Rendered:
    blank: Manifest = {
        "metadata": {"name": "id", "labels": {names.TENANT_LABEL: "id"}},
        "spec": {"facts": {names.INSTANCE_FACT: "id"}, "gitRepoTemplate": {}},
    }
    samples = {kind: paths.copy(blank) for kind in _SPECS}
    for entry, value in values.items():
        paths.put(samples[entry.kind], entry.path, value)
    data = scope.of(samples[string.kind], samples["Tenant"] if string.kind == "Cluster" else None)
    return string.parsed.render(data, gotemplate.Budget())
