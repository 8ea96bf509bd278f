"""This module works out what a request for a new tenant or cluster must and may give, as a form shows it."""

from collections.abc import Sequence
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.fleet import ids, views
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.templating import groups, inputs
from lieutenant_shim.templating.complete import effective_tenant
from lieutenant_shim.templating.context import Context
from lieutenant_shim.templating.inputs import Input
from lieutenant_shim.templating.layers import CLUSTER_TEMPLATE
from lieutenant_shim.templating.library import Library, named_by

_INSTANCE = ("spec", "facts", names.INSTANCE_FACT)


class Field(NamedTuple):
    """A field is one input, as it stands for one combination of tenant and templates."""

    rule: Input
    """The rule describes the field, and checks a text with `problem`."""
    default: str | None
    """The object gets this text if the request gives none, where that is known beforehand."""
    must_give: bool
    """This says whether a request without a value would be refused."""

    @property
    def place(self) -> paths.Path:
        """Return where the value stands in a request's body, such as `("facts", "zone")`."""
        return self.rule.path[1:]

    @property
    def title(self) -> str:
        return self.rule.title or self.place[-1]

    @property
    def choices(self) -> list[str] | None:
        """Return the values of the enum that meet the other rules too, or None if there is no enum."""
        enum = self.rule.enum
        return None if enum is None else [value for value in enum if value and not self.rule.problem(value)]


class Form(NamedTuple):
    kind: Kind
    tenant: str
    """This is the full id of a cluster's tenant, or ''."""
    templates: list[str]
    fields: list[Field]


def form(caller: Caller, kind: Kind, tenant: str, templates: Sequence[str]) -> Form:
    """Return the inputs of a new object that names these templates. All is read with the caller's rights.

    A cluster without a `tenant` counts as one whose tenant names no template. A combination with which no request
    could succeed, such as two templates of a group, raises a TemplateError.
    """
    if tenant and kind == names.TENANT:
        raise errors.BadRequest("only a cluster has a tenant")
    library = read_library(caller.store)
    owner = caller.find(names.TENANT, ids.existing(tenant, "tenant")) if tenant else {}
    given = _specs(kind, templates, owner, library)
    asking = library.family([*templates, *named_by(owner), names.DEFAULT_TEMPLATE])
    rules, malformed = inputs.merged(asking, kind.kind)
    if problems := [*malformed, *groups.refusals(library, templates, kind.kind)]:
        raise errors.TemplateError.of(*problems)
    fields = [_field(rule, given) for rule in rules if _can_be_sent(rule)]
    return Form(kind, names.name_of(owner), list(templates), fields)


def _specs(kind: Kind, templates: Sequence[str], tenant: Manifest, library: Library) -> list[Manifest]:
    """Return what each layer holds for the new object, unrendered and strongest first."""
    named = library.chain(templates)
    if kind == names.TENANT:
        return [paths.get(layer, "spec") for layer in (*named, *library.defaults())]
    last = [effective_tenant(tenant, Context(library)).manifest] if tenant else library.defaults()
    return [paths.get(layer, *CLUSTER_TEMPLATE) for layer in (*named, *last)]


def _can_be_sent(rule: Input) -> bool:
    """Return whether a request may give the field. The service sets the others."""
    return rule.path != _INSTANCE and (rule.path[0] == "spec" or views.is_shown(*rule.path[1:]))


def _field(rule: Input, specs: list[Manifest]) -> Field:
    given = (paths.get(spec, *rule.path[1:]) for spec in specs if rule.path[0] == "spec")
    text = next(filter(None, given), rule.default)
    if text and "{{" in text:
        return Field(rule, None, must_give=False)
    is_broken = rule.problem(text) is not None
    return Field(rule, None if is_broken else text, must_give=is_broken)
