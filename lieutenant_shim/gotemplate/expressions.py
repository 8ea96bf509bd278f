"""This module compiles a pipeline to a closure that computes its value."""

# Otherwise each closure would carry its own copy of its annotations.
from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from lieutenant_shim.gotemplate import hints, nodes, schema, values
from lieutenant_shim.gotemplate.errors import Error, ExecError, MissingKey, Unsupported, shorten
from lieutenant_shim.gotemplate.functions import Function
from lieutenant_shim.gotemplate.runtime import Run
from lieutenant_shim.gotemplate.values import Value

Functions = Mapping[str, Function]
Expression = Callable[..., Value]
"""An expression takes the run and, after a `|`, the value piped in."""


def pipeline(node: nodes.Pipeline, functions: Functions) -> Expression:
    first = _command(node.commands[0], False, functions)
    rest = tuple(_command(command, True, functions) for command in node.commands[1:])
    # Long commands cost more, or a loop could repeat unbounded work for one step.
    cost = sum(1 + sum(map(_words, command)) // 8 for command in node.commands)

    def evaluate(run: Run) -> Value:
        try:
            run.budget.step(cost)
            value = first(run)
            for command in rest:
                value = command(run, value)
            if value is values.NULL:
                value = values.NIL
            for name in node.variables:
                (run.variables.assign if node.assigns else run.variables.declare)(name, value)
        except Error as error:
            error.blame(node.offset)
            raise
        return value

    return evaluate


def _words(node: nodes.Operand) -> int:
    return len(node.names) if isinstance(node, nodes.Chain) else 1


def fault(command: nodes.Command, piped: bool, functions: Functions) -> Error | None:
    """Return what is wrong with a command whatever the data. As in Go, it counts only once that is reached."""
    head, count = command[0], len(command) - 1 + piped
    if isinstance(head, nodes.Function):
        function = functions[head.name]
        if count < function.least or (count > function.least and not function.variadic):
            wanted = f"{'at least ' * function.variadic}{function.least} argument{'s' * (function.least != 1)}"
            return ExecError(f"{head.name} takes {wanted}, not {count}", head.offset)
    elif count and not isinstance(head, nodes.Chain):
        return ExecError("only a function takes arguments", head.offset)
    elif isinstance(head, nodes.Constant):
        if head.value is None:
            return ExecError("nil is not a command", head.offset)
        if isinstance(head.value, complex):
            return Unsupported("complex numbers are not supported", head.offset)
        if isinstance(head.value, int) and head.value >= 2**63:
            return ExecError("the number overflows int", head.offset)
    return None


def is_nil(node: nodes.Operand) -> bool:
    return isinstance(node, nodes.Constant) and node.value is None


def _command(command: nodes.Command, piped: bool, functions: Functions) -> Expression:
    if error := fault(command, piped, functions):
        return _failure(type(error), error.reason, command[0].offset)
    arguments = [_constant(values.NIL) if is_nil(node) else _command((node,), False, functions) for node in command[1:]]
    match head := command[0]:
        case nodes.Constant(value=value):
            return _constant(values.Written(value) if isinstance(value, bytes) else value)
        case nodes.Variable():
            return _variable(head.name)
        case nodes.Pipeline():
            return pipeline(head, functions)
        case nodes.Chain():
            return _chain(head, _command((head.base,), False, functions), arguments)
        case nodes.Function(name="and" | "or"):
            return _short_circuit(head.name == "or", arguments)
        case nodes.Function():
            return _call(functions[head.name], arguments, head.offset)


def _failure(kind: type[Error], reason: str, offset: int) -> Expression:
    def fail(run: Run, *piped: Value) -> Value:
        raise kind(reason, offset)

    return fail


def _constant(value: Value) -> Expression:
    return lambda run: value


@lru_cache(maxsize=64)
def _variable(name: str) -> Expression:
    return lambda run: run.variables.get(name)


def _short_circuit(decisive: bool, arguments: Sequence[Expression]) -> Expression:
    def evaluate(run: Run, *piped: Value) -> Value:
        for argument in arguments:
            value = argument(run)
            run.budget.step(values.weight(value))
            if bool(value) == decisive:
                return value
        return piped[0] if piped else value

    return evaluate


def _call(function: Function, arguments: Sequence[Expression], offset: int) -> Expression:
    def evaluate(run: Run, *piped: Value) -> Value:
        given = [*(argument(run) for argument in arguments), *piped]
        try:
            run.budget.step(sum(map(values.weight, given)))
            result = function.call(run.budget, *given)
            if function.result is schema.STRING:
                run.budget.spend(len(result))
                for value in given:
                    if isinstance(value, values.Holed) and result:
                        return values.holed(result, value.key)
        except Error as error:
            error.blame(offset)
            raise
        return result

    return evaluate


def _chain(node: nodes.Chain, base: Expression, arguments: Sequence[Expression]) -> Expression:
    def evaluate(run: Run, *piped: Value) -> Value:
        value = base(run)
        try:
            for index in range(len(node.names)):
                if isinstance(value, values.Missing):
                    return _member_of_nil(run, value, node, index)
                given = []
                if (arguments or piped) and index == len(node.names) - 1:
                    given = [*(argument(run) for argument in arguments), *piped]
                value = _member(run, value, node, index, given)
            run.budget.step(values.weight(value))
        except Error as error:
            error.blame(node.offset)
            raise
        return value

    return evaluate


def _member_of_nil(run: Run, owner: Value, node: nodes.Chain, index: int) -> Value:
    if not run.strict and isinstance(owner, values.Missing) and owner is not values.NULL:
        return owner
    reason = f"{shorten(node.spell(index + 1))}: {shorten(node.spell(index)) or 'the dot'} is nil"
    raise MissingKey(reason) if run.strict else ExecError(reason)


def member(owner: schema.Type, node: nodes.Chain, index: int, count: int) -> schema.Member | None:
    """Return the member that a name in a chain stands for with `count` arguments, or None for a map's key."""
    name = node.names[index]
    found = owner.members.get(name)
    if not found and (owner.kind != "map" or name in owner.refused):
        raise hints.unknown_member(owner, node, index)
    if count != (wanted := found.arguments if found else 0):
        spelt = shorten(node.spell(index + 1))
        raise ExecError(f"{spelt} takes {'one argument' if wanted else 'no arguments'}", node.offset)
    if found and found.type is schema.PENDING:
        reason = "is not known yet, because an object is filled before it is stored"
        raise Unsupported(f"{shorten(node.spell(index + 1))} {reason}", node.offset)
    return found


def _member(run: Run, owner: Value, node: nodes.Chain, index: int, given: list[Value]) -> Value:
    name = node.names[index]
    found = member(values.type_of(owner), node, index, len(given))
    if not found:
        if (value := owner.get(name)) is not None:
            return value
        if run.strict:
            raise MissingKey(f"{shorten(node.spell(index + 1))} is missing")
        return values.Missing(shorten(node.spell(index + 1)))
    if isinstance(owner, values.Pointer):
        return name == "IsZero" or _member_of_nil(run, owner, node, index)
    if not given:
        return values.wrap(found.type, found.read(owner.data))
    layout = values.string(given[0], f"the argument of {name}")
    run.budget.step(len(layout) // 2)
    text = found.read(owner.data, layout)
    run.budget.spend(len(text))
    return text
