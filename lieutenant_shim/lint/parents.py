"""This module checks the names by which one manifest refers to a template."""

from collections.abc import Iterator

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating.library import LABEL, LIST, Library, named_by, parents

EXTENDS = ("metadata", "annotations", names.EXTENDS)


def check(manifest: Manifest, library: Library, complete: bool, advice: str) -> Iterator[Problem]:
    """Yield what is wrong with the templates that a manifest names. The `advice` is for a name like no other."""
    known = {*library, names.DEFAULT_TEMPLATE}
    if manifest["kind"] != names.TENANT_TEMPLATE.kind:
        # Tenants and clusters are often kept apart from the templates, and are then linted without them.
        for name in named_by(manifest) if complete and library else ():
            if name not in known:
                yield _unknown(
                    LABEL if name == paths.get(manifest, *LABEL) else LIST, "template", name, library, advice
                )
        return
    for parent in parents(manifest):
        if complete and parent not in known:
            yield _unknown(EXTENDS, "parent", parent, library, advice)
    name = names.name_of(manifest)
    try:
        library.defaults([]) if name == names.DEFAULT_TEMPLATE else library.chain([name], [])
    except errors.TemplateError as error:
        problem = error.problems[0]
        if problem.code == "limit" or (problem.code == "cycle" and problem.template == name):  # Not at its children.
            yield Problem(EXTENDS, f"{problem.reason}; remove one of these links", "cycle")
        elif problem.code == "unreadable":  # The embedded store's stand-in for a faulty file.
            yield Problem(() if problem.template == name else EXTENDS, problem.reason, problem.code)


def family(template: Manifest, library: Library) -> list[Manifest]:
    """Return a template and those of its parents that can be found, strongest first."""
    name = names.name_of(template)
    try:
        chain = library.defaults([]) if name == names.DEFAULT_TEMPLATE else library.chain([name], [])
    except errors.TemplateError:
        chain = []
    return [template, *chain[1:]]


def _unknown(path: paths.Path, what: str, name: str, library: Library, advice: str) -> Problem:
    mend = names.nearest(name, library) or advice
    return Problem(path, f"unknown {what} {name!r}{mend}", "unknown-template")
