"""These are the nodes of the syntax tree. An offset counts characters from the start of the source."""

from collections.abc import Mapping
from dataclasses import dataclass

ROOT = b"template"
"""The operator parses a string under this name, so the template that runs has it."""


@dataclass(frozen=True, slots=True)
class Node:
    offset: int


@dataclass(frozen=True, slots=True)
class Constant(Node):
    value: bytes | bool | int | float | complex | None


@dataclass(frozen=True, slots=True)
class Variable(Node):
    name: str
    """The dot has the name `.`."""


@dataclass(frozen=True, slots=True)
class Function(Node):
    name: str


@dataclass(frozen=True, slots=True)
class Chain(Node):
    """A Chain names fields, keys or methods of an operand, as in `$.Spec.Facts`."""

    base: "Operand"
    names: tuple[str, ...]

    def spell(self, count: int) -> str:
        """Return the chain as written, up to `count` names."""
        start = self.base.name if isinstance(self.base, Variable | Function) else "(...)"
        return ".".join((start.removeprefix("."), *self.names[:count]))


@dataclass(frozen=True, slots=True)
class Pipeline(Node):
    end: int
    commands: tuple["Command", ...]
    variables: tuple[str, ...]
    assigns: bool
    """The pipeline has `=` rather than `:=`."""


@dataclass(frozen=True, slots=True)
class Text(Node):
    text: bytes


@dataclass(frozen=True, slots=True)
class Choice(Node):
    """A Choice is an `if` or a `with`. A chain of `else if` is flat, so its length is not nesting."""

    keyword: str
    branches: tuple[tuple[Pipeline, "Body"], ...]
    otherwise: "Body"


@dataclass(frozen=True, slots=True)
class Range(Node):
    pipeline: Pipeline
    body: "Body"
    otherwise: "Body"


@dataclass(frozen=True, slots=True)
class Jump(Node):
    keyword: str
    """The keyword is `break` or `continue`."""


@dataclass(frozen=True, slots=True)
class Include(Node):
    """An Include is a `template` action, or the call that a `block` makes."""

    name: bytes
    pipeline: Pipeline | None


Operand = Constant | Variable | Function | Chain | Pipeline
Command = tuple[Operand, ...]
Statement = Text | Pipeline | Choice | Range | Jump | Include
Body = tuple[Statement, ...]


@dataclass(frozen=True, slots=True)
class Tree:
    templates: Mapping[bytes, Body]
    assigned: frozenset[str]
    """These are the variables that some `=` changes."""
    typed: bool
    tokens: int
