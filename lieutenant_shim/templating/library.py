"""This module holds a set of TenantTemplates, and works out which of them an object names and in what order."""

from collections.abc import Iterable, Sequence

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem

MAX_ANCESTRY = 100
UNREADABLE = "unreadable"
"""Under this key, the stand-in for a broken file says what is wrong with it."""

LABEL = ("metadata", "labels", names.TEMPLATE_LABEL)
LIST = ("metadata", "annotations", names.TEMPLATES)


def parents(template: Manifest) -> list[str]:
    return _split(names.annotation(template, names.EXTENDS))


def listed_by(manifest: Manifest) -> list[str]:
    """Return the templates in a tenant's or cluster's annotation."""
    return _split(names.annotation(manifest, names.TEMPLATES))


def named_by(manifest: Manifest) -> list[str]:
    """Return the templates that a tenant or cluster names, strongest first. The label comes before the annotation."""
    label, listed = paths.get(manifest, *LABEL), listed_by(manifest)
    first = [str(label)] if label else []
    return list(dict.fromkeys(first + listed)) if listed else first


def is_for(template: Manifest, kind: str, mark: str = names.FOR) -> bool:
    """Return whether the mark `for`, or `meant-for`, leaves the template to a "Tenant" or a "Cluster"."""
    other = "cluster" if kind == "Tenant" else "tenant"
    return names.annotation(template, mark).strip().lower().removesuffix("s") != other


def naming(templates: Sequence[str]) -> dict[paths.Path, str | None]:
    """Return the fields with which an object names these: the label for one, the annotation for several."""
    return {
        LABEL: templates[0] if len(templates) == 1 else None,
        LIST: ", ".join(templates) if len(templates) > 1 else None,
    }


class Library(dict[str, Manifest]):
    """A library holds templates by their names."""

    @classmethod
    def of(cls, templates: Iterable[Manifest]) -> "Library":
        library = cls()
        for template in templates:
            name = names.name_of(template)
            if library.setdefault(name, template) != template:
                raise errors.TemplateError.of(_problem("duplicate-name", "there are two of this name", name))
        return library

    def chain(self, named: Sequence[str], missing: list[Problem] | None = None) -> list[Manifest]:
        """Return these templates and their parents, strongest first, without `default`, which is a layer of its own.

        An unknown one raises `MissingTemplate`, unless there is a list in which to note it.
        """
        return self._linearize([name for name in named if name != names.DEFAULT_TEMPLATE], missing)

    def defaults(self, missing: list[Problem] | None = None) -> list[Manifest]:
        """Return `default` and its parents, if there is one."""
        return self._linearize([names.DEFAULT_TEMPLATE], missing) if names.DEFAULT_TEMPLATE in self else []

    def ancestry(self, named: Sequence[str]) -> set[str]:
        """Return these names and those of all their parents, whether or not they exist or form a cycle."""
        return set(self._walk(named))

    def in_use(self, named: Sequence[str]) -> frozenset[str]:
        """Return what an object counts as using: the ancestry of these names, and of `default` if there is one."""
        default = [names.DEFAULT_TEMPLATE] if names.DEFAULT_TEMPLATE in self else []
        return frozenset(self._walk([*named, *default]))

    def family(self, named: Sequence[str]) -> list[Manifest]:
        """Return those of these templates and their ancestors that exist, each before its parents."""
        return [self[name] for name in self._walk(named) if name in self]

    def _walk(self, named: Sequence[str]) -> list[str]:
        found: dict[str, None] = {}
        ahead = list(reversed(named))
        while ahead:
            if (name := ahead.pop()) not in found:
                found[name] = None
                ahead += reversed(parents(self.get(name, {})))
        return list(found)

    def _linearize(self, roots: list[str], missing: list[Problem] | None) -> list[Manifest]:
        # Left to right, depth first, keeping each template's last place, is the reverse of the order in
        # which a right-to-left walk finishes them. That walk visits each template once.
        finished: dict[str, Manifest] = {}

        def visit(children: list[str], trail: tuple[str, ...]) -> None:
            for name in reversed(children):
                if name in finished or (trail and name == names.DEFAULT_TEMPLATE):
                    continue
                if name in trail:
                    cycle = " -> ".join((*trail[trail.index(name) :], name))
                    problem = _problem("cycle", f"its parents form a cycle: {cycle}", trail[-1])
                    raise errors.TemplateError.of(problem._replace(template=name))
                if len(trail) > MAX_ANCESTRY:
                    reason = f"more than {MAX_ANCESTRY} generations of parents"
                    raise errors.TemplateError.of(_problem("limit", reason, trail[-1]))
                if fault := self.get(name, {}).get(UNREADABLE):
                    raise errors.TemplateError.of(_problem("unreadable", str(fault), name))
                if name in self:
                    visit(parents(self[name]), (*trail, name))
                    finished[name] = self[name]
                elif missing is None:
                    raise errors.MissingTemplate.of(self._unknown(name, trail))
                elif len(missing) < MAX_ANCESTRY:
                    missing.insert(0, self._unknown(name, trail))

        visit(roots, ())
        return list(reversed(finished.values()))

    def _unknown(self, name: str, trail: tuple[str, ...]) -> Problem:
        what, known = "parent" if trail else "template", ", ".join(sorted(self)) or "none"
        reason = f"unknown {what} {name!r} (there are: {known}){names.nearest(name, self)}"
        return _problem("unknown-template", reason, trail[-1] if trail else "")._replace(template=name)


def _problem(code: str, reason: str, template: str) -> Problem:
    return Problem((), reason, code, template=template, holder=template and f"TenantTemplate {template}")


def _split(text: str) -> list[str]:
    return text.replace(",", " ").split()
