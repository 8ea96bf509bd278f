"""This module draws the controls of a form from the inputs that templates declare, and puts each mistake at its own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from lieutenant_shim.console.entries import ID, NAME, REPOSITORY, TEMPLATES, TENANT, Entries, name_of
from lieutenant_shim.fleet import forms, views
from lieutenant_shim.fleet.catalog import Choice
from lieutenant_shim.model import paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem

_ALWAYS = {
    NAME: ("Name", "What people call it. It can be changed at any time."),
    ID: ("Id", "It can never be changed. Leave it empty to have one made up."),
    REPOSITORY: ("Repository URL", "Leave it empty if the templates say where the repository is."),
}


@dataclass
class Control:
    place: paths.Path
    title: str
    help: str = ""
    is_input: bool = False
    """A template declares it."""
    required: bool = False
    default: str | None = None
    choices: list[str] | None = None
    keyboard: str = ""
    mistakes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return name_of(self.place)


def of(entries: Entries, inputs: Sequence[forms.Field]) -> list[Control]:
    """Return a control for each input, fact and edit, so that a form sends nothing that it does not show."""
    wanted = [place for place in _ALWAYS if place == NAME or not entries.stored.get(place)]
    found = {place: Control(place, *_ALWAYS[place]) for place in wanted}
    found |= {each.place: _of_input(each) for each in sorted(inputs, key=lambda each: not each.must_give)}
    facts = [place for place in entries.stored if place[0] == "facts"]
    for place in sorted({*facts, *entries.edits} - {*found, TENANT, TEMPLATES}):
        found[place] = Control(place, title(place))
    return list(found.values())


def title(place: paths.Path) -> str:
    return _ALWAYS[place][0] if place in _ALWAYS else place[1] if place[0] == "facts" else paths.dotted(place)


def _of_input(declared: forms.Field) -> Control:
    rule, place = declared.rule, declared.place
    control = Control(place, rule.title or title(place), rule.description, place != NAME, declared.must_give)
    control.default = declared.default
    control.choices = declared.choices or (["true", "false"] if rule.type == "boolean" else None)
    if rule.type in ("integer", "number") and not control.choices:
        bounds = f", {rule.bounds}" if any(end is not None for end in rule.bounds) else ""
        control.help += f" A {'whole ' if rule.type == 'integer' else ''}number{bounds}."
        if rule.bounds.least is not None and rule.bounds.least >= 0:  # A phone's keypad for numbers has no minus.
            control.keyboard = "numeric" if rule.type == "integer" else "decimal"
    return control


def place_mistakes(controls: Sequence[Control], kind: Kind, problems: Iterable[Problem]) -> list[str]:
    """Add each problem to the control of its field, and return those that belong to none."""
    by_place, others = {control.place: control for control in controls}, []
    for problem in problems:
        path = tuple(map(str, problem.path))
        place = REPOSITORY if problem.code == "no-repository" else views.view_path(kind, path) or path
        if problem.holder or place not in by_place:
            others.append(str(problem))
        else:  # The control shows the description already.
            control = by_place[place]
            reason = problem.reason.removesuffix(f" ({problem.description or control.title})")
            is_predicate = reason.startswith(("is ", "should ", "can ", "cannot "))
            control.mistakes.append(f"{control.title} {reason}" if is_predicate else reason)
    return others


def template_groups(offered: dict[str, list[Choice]], named: Sequence[str]) -> dict[str, list[Choice]]:
    """Return the templates to choose from. Those under '' are ticked freely, and of each other group one is chosen.

    A named template that no group can show, such as a missing one, goes under '', so that it is not dropped unseen.
    """
    groups = {group: list(choices) for group, choices in offered.items() if group}
    free = list(offered.get("", ()))
    for choices in groups.values():
        for second in [choice for choice in choices if choice.name in named][1:]:
            choices.remove(second)
            free.append(second)
    known = {choice.name for choices in offered.values() for choice in choices}
    free += [Choice(name, "It is not among the templates on offer.", [], "") for name in named if name not in known]
    return groups | ({"": free} if free else {})
