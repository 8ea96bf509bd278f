"""This module compiles the statements of a tree to closures, which `runtime` runs one after another."""

# Otherwise each closure would carry its own copy of its annotations.
from __future__ import annotations

from collections.abc import Callable, Iterator

from lieutenant_shim.gotemplate import expressions, hints, limits, nodes, printing, values
from lieutenant_shim.gotemplate.errors import Error, ExecError, Unsupported, shorten
from lieutenant_shim.gotemplate.runtime import Run, Step, Variables
from lieutenant_shim.gotemplate.values import Value

_Exits = dict[str, int]
"""This says how many of the run's blocks a `break` and a `continue` leave."""


def compile(source: str, tree: nodes.Tree, functions: expressions.Functions) -> list[Step]:
    compiler = _Compiler(source, functions)
    for name, body in tree.templates.items():
        compiler.templates[name] = compiler.body(body, {})
    return compiler.templates[nodes.ROOT]


class _Compiler:
    def __init__(self, source: str, functions: expressions.Functions) -> None:
        self.source = source
        self.functions = functions
        self.templates: dict[bytes, list[Step]] = {}

    def body(self, body: nodes.Body, exits: _Exits) -> list[Step]:
        return [self.statement(node, exits) for node in body]

    def branch(self, body: nodes.Body, exits: _Exits) -> Callable[[], list[Step]]:
        """Return a branch that is compiled on first use, since closures take three times the memory of the tree."""
        compiled: list[Step] | None = None

        def steps() -> list[Step]:
            nonlocal compiled
            if compiled is None:
                compiled = self.body(body, exits)
            return compiled

        return steps

    def statement(self, node: nodes.Statement, exits: _Exits) -> Step:
        match node:
            case nodes.Text():
                return _text(node)
            case nodes.Pipeline():
                return self.action(node)
            case nodes.Choice():
                return self.choice(node, exits)
            case nodes.Range():
                return self.loop(node, exits)
            case nodes.Jump():
                return _jump(exits[node.keyword])
            case nodes.Include():
                return self.include(node)

    def action(self, node: nodes.Pipeline) -> Step:
        evaluate = expressions.pipeline(node, self.functions)
        if node.variables:
            return evaluate

        def step(run: Run) -> None:
            value = evaluate(run)
            if isinstance(value, values.Missing | values.Holed) and node.offset not in run.holes:
                run.holes[node.offset] = value.key or shorten(self.source[node.offset : node.end].strip())
            try:
                run.write(printing.show(run.budget, printing.shown(value)))
            except Error as error:
                error.blame(node.offset)
                raise

        return step

    def choice(self, node: nodes.Choice, exits: _Exits) -> Step:
        exits = {keyword: count + 1 for keyword, count in exits.items()}
        branches = [
            (expressions.pipeline(test, self.functions), self.branch(body, exits)) for test, body in node.branches
        ]
        otherwise = self.branch(node.otherwise, exits)

        def step(run: Run) -> None:
            mark = run.variables.mark()
            for test, body in branches:
                value = test(run)
                run.budget.step(values.weight(value))
                if value:
                    if node.keyword == "with":
                        run.variables.declare(".", value)
                    return run.enter(body(), mark, node.offset)
            return run.enter(otherwise(), mark, node.offset)

        return step

    def loop(self, node: nodes.Range, exits: _Exits) -> Step:
        """Compile a `range`. It runs as two blocks: the iterations, and the body of the current one."""
        evaluate, names = expressions.pipeline(node.pipeline, self.functions), node.pipeline.variables
        body = self.body(node.body, {"continue": 1, "break": 2})
        # In Go, a break in the else branch ends only that branch, but a continue reaches the outer loop.
        otherwise = self.body(node.otherwise, {"continue": exits.get("continue", 0) + 2, "break": 2})

        def iterations(run: Run, collection: Value) -> Iterator[Step]:
            run.budget.step(len(collection.data) // 8 if isinstance(collection, values.Map) else 0)  # Sorting.
            empty = True
            for key, item in entries(collection, len(names)):
                empty = False
                run.budget.step(1 + values.weight(item))
                for name, value in zip(names, (key, item)[-len(names) :], strict=False):
                    run.variables.assign(name, value)
                mark = run.variables.mark()
                run.variables.declare(".", item)
                run.enter(body, mark, node.offset)
                yield _carry_on
            if empty:
                run.enter(otherwise, run.variables.mark(), node.offset)
                yield _carry_on

        def step(run: Run) -> None:
            mark = run.variables.mark()
            run.enter(iterations(run, values.dereference(evaluate(run))), mark, node.offset)

        return step

    def include(self, node: nodes.Include) -> Step:
        evaluate = node.pipeline and expressions.pipeline(node.pipeline, self.functions)

        def step(run: Run) -> None:
            if node.name not in self.templates:
                raise hints.unknown_template(node)
            dot = evaluate(run) if evaluate else values.NIL
            run.enter(self.templates[node.name], run.variables.mark(), node.offset)
            run.variables = Variables(dot, run.variables.depth + 1)
            run.budget.step()
            limits.check_depth(run.variables.depth, "the depth of template calls")

        return step


def _text(node: nodes.Text) -> Step:
    return lambda run: run.write(node.text)


def _jump(count: int) -> Step:
    return lambda run: run.leave(count)


def _carry_on(run: Run) -> None:
    """Hand control to the block that was just entered."""


def entries(collection: Value, variables: int) -> Iterator[tuple[Value, Value]]:
    if isinstance(collection, values.Map | values.List):
        return collection.entries()
    if isinstance(collection, values.Missing):
        return iter(())
    if isinstance(collection, values.Month):
        raise Unsupported("ranging over a Month is not supported")
    if type(collection) is not int:
        raise ExecError(f"cannot range over {values.describe(collection)}")
    if variables > 1:
        raise ExecError("a range over an int takes one variable")
    return enumerate(range(collection))
