"""This module words the errors that have a likely cause, such as a misspelt field or a function from Helm."""

import difflib
from collections.abc import Collection, Sequence

from lieutenant_shim.gotemplate import nodes
from lieutenant_shim.gotemplate.errors import Error, ExecError, Unsupported, shorten
from lieutenant_shim.gotemplate.schema import Type

_SPRIG = (
    "add append atoi b64dec b64enc cat coalesce contains date default dict empty env first fromJson fromYaml "
    "get hasKey hasPrefix hasSuffix include indent int join kebabcase keys last list lower nindent now quote "
    "regexMatch regexReplaceAll replace required sha256sum split splitList squote sub substr ternary title "
    "toJson toString toYaml tpl trim trimAll trimPrefix trimSuffix trunc upper uuidv4"
)


def quoted(literal: bytes) -> str:
    return f'"{shorten(literal.decode(errors="replace"))}"'


def unknown_function(name: str, functions: Collection[str], before: str) -> str:
    reason = f'function "{shorten(name)}" is not defined'
    if before.rstrip().endswith("${{"):
        return reason + '; to keep ${{ as text, write ${{ "{{" }}'
    if name in _SPRIG.split():
        if "typed" in functions:
            return reason + ": only some of Sprig's functions are available"
        return reason + ": the Lieutenant Operator has only Go's built-in functions, none of Sprig's or Helm's"
    if name == "typed":
        return reason + ": only ResourceTemplates have it"
    if name in ("elif", "elsif", "elseif", "endif", "endfor"):
        return f"{reason}; did you mean {'end' if name.startswith('end') else 'else if'}?"
    if close := _closest(name, functions):
        return f"{reason}; did you mean {close}?"
    return reason + "; a field starts with a dot, as in .Name"


def unknown_member(owner: Type, chain: nodes.Chain, index: int) -> Error:
    """Return the error for a name in a chain that its owner's type does not offer."""
    name, spelt = chain.names[index], shorten(chain.spell(index + 1))
    if name in owner.refused:
        return Unsupported(f"{spelt}: {name} is not supported", chain.offset)
    reason = f"{spelt}: {owner.name} has no field {shorten(name)}"
    if mended := _mend(owner, chain.names[index : index + 8]):
        reason += f"; did you mean {shorten('.'.join((chain.spell(index), *mended)))}?"
    return ExecError(reason, chain.offset)


def _mend(owner: Type, names: Sequence[str]) -> list[str]:
    if not names or not owner.members:
        return list(names) if owner.kind in ("map", "any") else []
    name, *rest = names
    if name.lower() == "metadata" and "ObjectMeta" in owner.members:
        return _mend(owner, rest or ["Name"])
    spec = owner.members.get("Spec")
    if spec and name.lower() in {*map(str.lower, spec.type.members)} - {*map(str.lower, owner.members)}:
        return ["Spec", *_mend(spec.type, names)]
    close = _closest(name, owner.members)
    return [close, *_mend(owner.members[close].type, rest)] if close else []


def _closest(name: str, known: Collection[str]) -> str | None:
    lowered = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name[:64].lower(), lowered, n=1, cutoff=0.7)
    return lowered[close[0]] if close else None


def unknown_template(node: nodes.Include) -> Error:
    return ExecError(f"template {quoted(node.name)} is not defined", node.offset)
