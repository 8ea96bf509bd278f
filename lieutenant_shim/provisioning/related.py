"""This module finds an entry's related objects, and names the copies of them."""

import re
from collections.abc import Callable

from lieutenant_shim.model import Manifest, names, paths, selectors
from lieutenant_shim.model.problems import FieldPath
from lieutenant_shim.model.resources import Locator, Related, Rewrite, Selector
from lieutenant_shim.provisioning import evaluation
from lieutenant_shim.provisioning.evaluation import Context
from lieutenant_shim.provisioning.world import NAMESPACES, NotYet, Ref, World


class Missing(NotYet):
    """The lookup worked and found nothing."""


def is_many(related: Related) -> bool:
    return any(part and part.selector for part in (related.namespace, related.name))


def keys_of(path: str) -> list[str]:
    """Return the keys in a reference's dotted path."""
    return [key.replace(r"\.", ".") for key in re.split(r"(?<!\\)\.", path)]


def find(related: Related, context: Context, world: World, ignored: Callable[[Manifest], bool]) -> list[Manifest]:
    """Return at least one match, sorted by namespace and name. A selector passes over what is `ignored`."""

    def select(where: Ref, selector: Selector) -> list[Manifest]:
        return [item for item in world.select(where, selector) if not ignored(item)]

    kind = Ref(related.apiVersion, related.kind)
    name = _resolve(related.name, context, ("related", "name"))
    namespace = _resolve(related.namespace, context, ("related", "namespace")) if related.namespace else ""
    namespaced = world.namespaced(kind)
    if namespaced is False:
        namespace = ""
    elif namespaced and not related.namespace:
        raise evaluation.failure(("related", "namespace"), f"is required, as a {related.kind} has one")

    found: list[Manifest] = []
    for each in [namespace] if isinstance(namespace, str) else map(names.name_of, select(NAMESPACES, namespace)):
        if not isinstance(name, str):
            found += select(kind._replace(namespace=each), name)
        elif match := world.get(kind._replace(namespace=each, name=name)):
            found.append(match)
    if not found:
        within = f" in the namespace {_describe(namespace)}" if namespace else ""
        raise Missing(f"there is no {related.kind} {_describe(name)}{within}")
    return sorted(found, key=Ref.to)


def rewritten(rewrite: Rewrite, found: str, context: Context, path: FieldPath) -> str:
    if not rewrite.regex:
        return context.adding(Value=found).name(rewrite.template or "", (*path, "template"))
    if name := evaluation.substitute(rewrite.regex, found, (*path, "regex")):
        return name
    raise evaluation.failure((*path, "regex"), "gives an empty name")


def _resolve(locator: Locator, context: Context, path: FieldPath) -> str | Selector:
    if locator.selector:
        return _render_selector(locator.selector, context, (*path, "selector"))
    if not (reference := locator.reference):
        return context.name(locator.template or "", (*path, "template"))
    text = paths.get(context.owner, *keys_of(reference.path))
    if text in (None, ""):
        raise Missing(f"{names.describe(context.owner)} has no {reference.path}")
    if isinstance(text, str) and reference.regex:
        text = evaluation.substitute(reference.regex, text, (*path, "reference", "regex"))
    if not text or not isinstance(text, str):
        raise evaluation.failure((*path, "reference"), "should give a name, but gives nothing or no string")
    return text


def _render_selector(selector: Selector, context: Context, path: FieldPath) -> Selector:
    def value(source: str, *place: str | int) -> str:
        text = context.public.value(source, (*path, *place))
        # A cluster chooses its own facts, and a comma in one must not become a part of the selector.
        if not isinstance(text, str) or (text and not names.LABEL_VALUE.fullmatch(text)):
            raise evaluation.failure((*path, *place), "does not give a valid label value")
        return text

    result = selector.model_copy(deep=True)
    result.matchLabels = {key: value(item, "matchLabels", key) for key, item in selector.matchLabels.items()}
    for index, rule in enumerate(result.matchExpressions):
        rule.values = [value(item, "matchExpressions", index, "values") for item in rule.values]
    return result


def _describe(part: str | Selector) -> str:
    return part if isinstance(part, str) else f"with the labels {selectors.spell(part) or '(any)'}"
