"""The checker finds, from types alone, what would fail in any branch. Where it cannot tell, it says nothing."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from lieutenant_shim.gotemplate import compiler, expressions, hints, nodes, plain, printing, schema, values
from lieutenant_shim.gotemplate.errors import Error, LimitError
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.runtime import Variables
from lieutenant_shim.gotemplate.values import Value

Path = tuple[str, ...]

_MOST_ERRORS = 100
_MOST_DOTS = 8
_LONGEST_PATH = 16
_SAMPLES = {"string": "x", "bool": True, "int": 1, "float": 1.0, "time": "2006-01-02T15:04:05Z"}


@dataclass(frozen=True)
class _Known:
    """This holds what the checker knows of a value."""

    type: schema.Type = schema.ANY
    path: Path | None = None
    """This says where in the data the value comes from."""
    constant: Value = None
    operands: tuple[Path, ...] = ()
    """This says where the operands come from, if the value is the result of `and` or `or`."""

    def sources(self) -> tuple[Path, ...]:
        return (self.path,) if self.path else self.operands

    def child(self, type: schema.Type | None, name: str | None = None) -> "_Known":
        if self.path is None or name is None or len(self.path) >= _LONGEST_PATH:
            return _Known(type or schema.ANY)
        return _Known(type or schema.ANY, (*self.path, name))

    def name(self) -> str | None:
        """Return the value as a map's key, if the template spells it."""
        return self.constant.decode(errors="replace") if isinstance(self.constant, bytes) else None

    def sample(self) -> Value | None:
        """Return a value that stands for every value of its type."""
        if self.constant is not None or self.type is schema.ANY:
            return self.constant
        return values.wrap(self.type, _sample(self.type))


_UNKNOWN = _Known()


def _sample(type: schema.Type) -> Any:
    if type.item:
        items = [] if type.item is schema.ANY else [_sample(type.item)]
        return items if type.kind == "list" else dict(zip("x", items, strict=False))
    return {} if type.kind == "struct" else _SAMPLES.get(type.kind)


class Checker:
    """A Checker walks each template once for each dot that it is called with. An error counts if it occurs with all."""

    def __init__(self, tree: nodes.Tree, functions: expressions.Functions, root: schema.Type) -> None:
        self.reads: set[Path] = set()
        self.conditions: set[Path] = set()
        self.ordered: set[Path] = set()
        self._tree = tree
        self._functions = functions
        self._budget = Budget()
        self._verdicts: dict[tuple[int, str], Error | None] = {}
        self._failures = 0
        self._dots: dict[bytes, list[_Known]] = defaultdict(list)
        self._calls: list[tuple[bytes, _Known]] = []
        self._walk(nodes.ROOT, _Known(root, ()))
        for name in tree.templates:
            if not self._dots[name]:
                self._walk(name, _UNKNOWN)
        self.errors = [error for _, error in sorted(self._verdicts.items()) if error]

    def _walk(self, name: bytes, dot: _Known) -> None:
        self._calls.append((name, dot))
        while self._calls:
            name, dot = self._calls.pop()
            dot = dot if len(self._dots[name]) < _MOST_DOTS else _UNKNOWN
            if dot not in self._dots[name]:
                self._dots[name].append(dot)
                self._variables = Variables(dot)
                self._body(self._tree.templates[name])

    @contextmanager
    def _attempt(self, node: nodes.Node, aspect: str) -> Iterator[None]:
        try:
            with suppress(LimitError):
                yield
        except Error as error:
            error.blame(node.offset)
            self._failures += 1
            self._verdicts.setdefault((node.offset, aspect), error)
        else:
            self._verdicts[node.offset, aspect] = None

    def _body(self, body: nodes.Body, dot: _Known | None = None) -> None:
        mark = self._variables.mark()
        if dot:
            self._variables.declare(".", dot)
        for node in body:
            if self._failures < _MOST_ERRORS:
                self._statement(node)
        self._variables.release(mark)

    def _statement(self, node: nodes.Statement) -> None:
        mark = self._variables.mark()
        match node:
            case nodes.Pipeline():
                sample = self._pipeline(node).sample()
                with self._attempt(node, "output"):
                    if sample is not None and self._tree.typed:
                        plain.of(self._budget, sample)
                    elif sample is not None and not node.variables:
                        printing.show(self._budget, printing.shown(sample))
            case nodes.Choice():
                for test, body in node.branches:
                    known = self._pipeline(test)
                    self.conditions.update(known.sources() if node.keyword == "if" else ())
                    self._body(body, known if node.keyword == "with" else None)
                self._body(node.otherwise)
                self._variables.release(mark)
            case nodes.Range():
                self._range(node)
                self._variables.release(mark)
            case nodes.Include():
                dot = self._pipeline(node.pipeline) if node.pipeline else _UNKNOWN
                with self._attempt(node, "template"):
                    if node.name not in self._tree.templates:
                        raise hints.unknown_template(node)
                    self._calls.append((node.name, dot))

    def _range(self, node: nodes.Range) -> None:
        collection, names = self._pipeline(node.pipeline), node.pipeline.variables
        self._body(node.otherwise)
        with self._attempt(node, "range"):
            if (sample := collection.sample()) is not None:
                compiler.entries(values.dereference(sample), len(names))
        kind = collection.type.kind
        key = _Known({"map": schema.STRING, "list": schema.INT}.get(kind, schema.ANY))
        item = collection.child(schema.INT if kind == "int" else collection.type.item)
        for name, known in zip(names, (key, item)[-len(names) :], strict=False):
            self._variables.declare(name, known)
        self._body(node.body, item)

    def _pipeline(self, node: nodes.Pipeline, certain: bool = True) -> _Known:
        """Check a pipeline. One in parentheses is not certain to run: `and` and `or` may skip it."""
        piped: list[_Known] = []
        for command in node.commands:
            piped = [self._command(command, piped)]
        with self._attempt(node, "variables"):
            for name in node.variables:
                if node.assigns:
                    self._variables.get(name)
                else:
                    self._variables.declare(name, piped[0] if certain else _UNKNOWN)
        return piped[0]

    def _command(self, command: nodes.Command, piped: list[_Known]) -> _Known:
        head, arguments = command[0], []
        for node in command[1:]:
            arguments.append(_Known(constant=values.NIL) if expressions.is_nil(node) else self._command((node,), []))
        if isinstance(head, nodes.Pipeline):
            known = self._pipeline(head, certain=False)
        else:
            known = self._command((head.base,), []) if isinstance(head, nodes.Chain) else _UNKNOWN
        with self._attempt(head, type(head).__name__):
            if error := expressions.fault(command, bool(piped), self._functions):
                raise error
            return self._head(head, known, arguments + piped)
        return _UNKNOWN

    def _head(self, head: nodes.Operand, inner: _Known, arguments: list[_Known]) -> _Known:
        """Check a first operand. `inner` is the result of a pipeline in parentheses, or the base of a chain."""
        match head:
            case nodes.Constant(value=value):
                constant = values.Written(value) if isinstance(value, bytes) else value
                return _Known(values.type_of(constant), constant=constant)
            case nodes.Variable():
                known: _Known = self._variables.get(head.name)
                return _UNKNOWN if head.name in self._tree.assigned else known
            case nodes.Chain():
                for index, name in enumerate(head.names):
                    count = len(arguments) if index == len(head.names) - 1 else 0
                    found = None if inner.type is schema.ANY else expressions.member(inner.type, head, index, count)
                    inner = inner.child(found.type if found else inner.type.item, name)
                return self._read(inner)
            case nodes.Function():
                return self._call(head.name, arguments)
        return inner

    def _call(self, name: str, arguments: list[_Known]) -> _Known:
        if name == "index":
            return self._index(*arguments)
        if name in ("slice", "typed", "required"):
            return _Known(arguments[-1 if name == "required" else 0].type)
        if name in ("and", "or", "default"):
            types = {argument.type for argument in arguments}
            operands = tuple({path: None for argument in arguments for path in argument.sources()})
            return _Known(types.pop() if len(types) == 1 else schema.ANY, operands=operands)
        if name == "not":
            self.conditions.update(arguments[0].sources())
        elif name in ("lt", "le", "gt", "ge"):
            self.ordered.update(path for argument in arguments for path in argument.sources())
        elif name == "get":
            self._follow(arguments[0], arguments[1:])
        elif name == "dig":
            self._follow(arguments[-1], arguments[:-2])
        function, samples = self._functions[name], [argument.sample() for argument in arguments]
        if function.by_value:
            return _Known(function.result)
        # These two fail or not by the text of their first argument, which a sample does not have.
        if name in ("printf", "b64dec") and not isinstance(arguments[0].constant, bytes):
            return _Known(function.result)
        self._budget.step(sum(map(values.weight, samples)))
        if all(sample is not None for sample in samples):
            self._budget.step(values.weight(function.call(self._budget, *samples)))
        elif name == "printf":
            list(printing.directives(arguments[0].constant, [0] * (len(samples) - 1)))
        return _Known(function.result)

    def _index(self, item: _Known, *keys: _Known) -> _Known:
        for key in keys:
            # Not for a list or a string, where the outcome depends on the length.
            if item.type.kind not in ("any", "list", "string") and key.type is not schema.ANY:
                self._functions["index"].call(self._budget, item.sample(), key.sample())
            item = item.child(item.type.item, key.name())
        return self._read(item)

    def _follow(self, item: _Known, keys: list[_Known]) -> None:
        for key in keys:
            item = item.child(item.type.item, key.name())
        self._read(item)

    def _read(self, known: _Known) -> _Known:
        if known.path:
            self.reads.add(known.path)
        return known
