"""This module finds templates that an object may not name: two of one group, or one for the other kind."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from lieutenant_shim.model import names
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating.library import Library, is_for


def of(library: Library, name: str) -> list[str]:
    """Return the groups of a template: its own, and then those of its parents."""
    marks = ",".join(names.annotation(template, names.GROUP) for template in library.family([name]))
    return list(dict.fromkeys(filter(None, (" ".join(group.lower().split()) for group in marks.split(",")))))


def refusals(library: Library, named: Sequence[str], kind: str) -> Iterator[Problem]:
    """Yield the reasons why a "Tenant" or a "Cluster" may not name these templates."""
    other = "cluster" if kind == "Tenant" else "tenant"
    for name in named:
        if name != names.DEFAULT_TEMPLATE and not is_for(library.get(name, {}), kind):
            yield Problem((), f"the template {name} is for {other}s only", "wrong-kind", template=name)
    yield from conflicts(library, named)


def conflicts(library: Library, named: Sequence[str]) -> Iterator[Problem]:
    """Yield a problem for any two of these templates that share a group, unless one extends the other."""
    groups = {name: of(library, name) for name in named if name in library}
    for one, other in combinations([name for name in groups if groups[name]], 2):
        shared = [group for group in groups[one] if group in groups[other]]
        if shared and one not in library.ancestry([other]) and other not in library.ancestry([one]):
            reason = f"the templates {one} and {other} are both of the group {shared[0]}, so name only one of them"
            yield Problem((), reason, "same-group", template=other)
