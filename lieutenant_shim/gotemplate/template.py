"""This module parses, renders and checks templates, and caches them so that each is parsed once."""

import bisect
import gc
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

import cachetools

from lieutenant_shim.gotemplate import (
    checker,
    compiler,
    expressions,
    functions,
    limits,
    nodes,
    parser,
    plain,
    runtime,
    sprig,
    unicode,
)
from lieutenant_shim.gotemplate.errors import Error, LimitError, MissingKey, ParseError
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.values import Struct

_CACHE_BYTES = 8 * 1024 * 1024
_LONG_SOURCE = 8 * 1024  # A shorter one cannot be huge.


@dataclass(frozen=True)
class Hole:
    """A Hole is an action that put `<no value>` in the output."""

    key: str
    line: int
    column: int


@dataclass(frozen=True)
class Rendered:
    text: str
    holes: tuple[Hole, ...] = ()


class Template:
    """A Template is what `parse` makes of a source. Threads may share it."""

    def __init__(self, source: str, extended: bool) -> None:
        self._source = source
        self._functions = sprig.EXTENDED if extended else functions.BUILT_IN
        try:
            _check_source(source)
            tree = self._tree
        except Error as error:
            self._locate(error)
            raise
        self.typed = tree.typed
        """The source is one action that ends in `typed`."""
        compiled = 500 * tree.tokens
        huge = compiled > _CACHE_BYTES // 2
        self.size = 2000 + 6 * len(source) + (0 if huge else compiled)
        """This is a generous guess at the bytes that this holds in the cache."""
        self._turn: Callable[[Template], AbstractContextManager[object]] = _HUGE.turn if huge else nullcontext
        with self._turn(self):
            pass  # A huge tree is kept only while its template has the place.

    def render(self, data: Struct, budget: Budget, *, strict: bool = False) -> Rendered:
        """Render the template. With `strict`, a missing key is an error rather than `<no value>`."""
        if "{{" not in self._source:
            budget.spend(len(self._source.encode()))
            return Rendered(self._source)
        run = runtime.Run(data, budget, strict)
        try:
            with self._turn(self):
                run.execute(self._steps)
            if strict and run.holes:
                offset, key = next(iter(run.holes.items()))
                raise MissingKey(f"{key} is missing or null", offset)
            text = unicode.storable(run.output)
        except Error as error:
            self._locate(error)
            raise
        return Rendered(text, tuple(Hole(key, *self._position(at)) for at, key in run.holes.items()))

    def evaluate(self, data: Struct, budget: Budget) -> Any:
        """Return a typed template's value as plain data, strictly. None stands for nil."""
        try:
            with self._turn(self):
                return plain.of(budget, self._value(runtime.Run(data, budget, strict=True)))
        except Error as error:
            self._locate(error)
            raise

    def check(self, data: Struct) -> list[Error]:
        """Return what would fail or be refused in any branch, judged by the data's types alone."""
        with self._turn(self):
            found = checker.Checker(self._tree, self._functions, data.type).errors
        return [self._locate(error) for error in found]

    def reads(self, data: Struct) -> set[tuple[str, ...]]:
        """Return the paths that any branch reads by name, such as `("Spec", "Facts", "cloud")`."""
        with self._turn(self):
            return checker.Checker(self._tree, self._functions, data.type).reads

    def conditions(self, data: Struct) -> set[tuple[str, ...]]:
        """Return the paths that an `if` or a `not` takes as true or false, without a comparison."""
        with self._turn(self):
            return checker.Checker(self._tree, self._functions, data.type).conditions

    def ordered(self, data: Struct) -> set[tuple[str, ...]]:
        """Return the paths that `lt`, `le`, `gt` or `ge` compares."""
        with self._turn(self):
            return checker.Checker(self._tree, self._functions, data.type).ordered

    def release(self) -> None:
        """Keep only the source until the next use."""
        for name in ("_tree", "_steps", "_value"):
            self.__dict__.pop(name, None)

    @cached_property
    def _tree(self) -> nodes.Tree:
        return parser.parse(self._source, self._functions)

    @cached_property
    def _steps(self) -> list[runtime.Step]:
        return compiler.compile(self._source, self._tree, self._functions)

    @cached_property
    def _value(self) -> expressions.Expression:
        match self._tree.templates[nodes.ROOT]:
            case [nodes.Pipeline() as action] if self.typed:
                return expressions.pipeline(action, self._functions)
        raise ValueError("only a typed template has a value")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self._source[: limits.SOURCE_BYTES]))]

    def _position(self, offset: int) -> tuple[int, int]:
        line = bisect.bisect(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def _locate(self, error: Error) -> Error:
        if error.offset:
            error.line, error.column = self._position(error.offset)
        return error


def _check_source(source: str) -> None:
    try:
        if len(source) > limits.SOURCE_BYTES or len(source.encode()) > limits.SOURCE_BYTES:
            raise LimitError("the template is longer than the limit of 256 KiB")
    except UnicodeEncodeError as error:
        raise ParseError("the template is not valid Unicode", error.start) from None


class _HugePlace:
    """Huge templates take turns in this place, and only the last stays compiled, since one can take 50 MiB."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._holder: Template | None = None

    @contextmanager
    def turn(self, template: Template) -> Iterator[None]:
        with self.lock:
            if self._holder and self._holder is not template:
                self._holder.release()
                gc.collect()  # Its closures refer to each other.
            self._holder = template
            yield


_HUGE = _HugePlace()
_CACHE = cachetools.LRUCache[tuple[str, bool], Template](_CACHE_BYTES, attrgetter("size"))
_CACHE_LOCK = threading.Lock()


def parse(source: str, *, extended: bool = False) -> Template:
    """Parse a source. With `extended`, it may use the functions of `sprig`, and `typed`."""
    key = source, extended
    if (template := _remembered(key)) is None:
        with _HUGE.lock if len(source) > _LONG_SOURCE else nullcontext():
            template = _remembered(key) or Template(source, extended)
            with _CACHE_LOCK:
                _CACHE[key] = template
    return template


def _remembered(key: tuple[str, bool]) -> Template | None:
    with _CACHE_LOCK:
        return _CACHE.get(key)
