"""These are Sprig's functions on lists and maps. Each pays a step for every item that it goes through."""

import itertools
from collections.abc import Callable, Iterable

from lieutenant_shim.gotemplate import functions, limits, plain, printing, schema, unicode, values
from lieutenant_shim.gotemplate.errors import ExecError, Unsupported
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.values import Value


def list_of(items: Iterable[Value]) -> values.List:
    data = list(items)
    return values.List(schema.ARRAY, data, len(data))


def _list(budget: Budget, *items: Value) -> values.List:
    return list_of(items)


def _as_list(value: Value) -> values.List:
    if not isinstance(value, values.List):
        raise ExecError(f"the argument must be a list, not {values.describe(value)}")
    return value


def _items(budget: Budget, value: Value) -> list[Value]:
    budget.step(len(_as_list(value)))
    items = []
    for _, item in value.entries():
        # Reading a string out of the data copies it.
        budget.step(values.weight(item))
        items.append(item)
    return items


def _at(position: int) -> Callable[..., Value]:
    return lambda budget, items: items.get(position % len(items)) if _as_list(items) else values.NIL


def _identity(budget: Budget, value: Value) -> object:
    """Return a key that is equal for values that Go finds deeply equal. As in Go, 1 is neither 1.0 nor true."""
    if isinstance(value, bytes | int | float):
        return values.type_of(value), value
    return plain.to_json(budget, value)


def _has(budget: Budget, wanted: Value, items: Value) -> bool:
    if isinstance(items, values.Missing):
        return False
    return _identity(budget, wanted) in (_identity(budget, item) for item in _items(budget, items))


def _without(budget: Budget, items: Value, *unwanted: Value) -> values.List:
    dropped = {_identity(budget, item) for item in unwanted}
    return list_of(item for item in _items(budget, items) if _identity(budget, item) not in dropped)


def _uniq(budget: Budget, items: Value) -> values.List:
    first: dict[object, Value] = {}
    for item in _items(budget, items):
        first.setdefault(_identity(budget, item), item)
    return list_of(first.values())


def _append(budget: Budget, items: Value, item: Value) -> values.List:
    return list_of([*_items(budget, items), item])


def _compact(budget: Budget, items: Value) -> values.List:
    return list_of(item for item in _items(budget, items) if item)


def _concat(budget: Budget, *lists: Value) -> values.List:
    joined = list_of(item for items in lists for item in _items(budget, items))
    joined.nil = not joined
    return joined


def _sort_alpha(budget: Budget, items: Value) -> values.List:
    if isinstance(items, values.List):
        given = [item for item in _items(budget, items) if not isinstance(item, values.Missing)]
    else:
        given = [items]
    texts = []
    for item in given:
        texts.append(printing.show(budget, item))
        budget.spend(len(texts[-1]))
    return list_of(sorted(texts))


def _until(budget: Budget, count: Value) -> values.List:
    budget.step(abs(values.integer(count, "until's count")))
    return list_of(range(0, count, -1 if count < 0 else 1))


def _made(entries: Iterable[tuple[str, Value]]) -> values.Map:
    return values.Map(schema.OBJECT, dict(entries), made=True)


def _as_map(value: Value) -> values.Map:
    """Return the value as a map. Unlike in Go, a map of strings will do, so that `hasKey .Labels "a"` works."""
    if isinstance(value, values.Missing):
        return values.Map(schema.OBJECT, {}, nil=True)
    if not isinstance(value, values.Map):
        raise ExecError(f"the argument must be a map, not {values.describe(value)}")
    return value


def _entries(budget: Budget, value: Value) -> list[tuple[str, Value]]:
    budget.step(len(_as_map(value).data))
    entries = []
    for key, item in _as_map(value).entries():
        budget.step(values.weight(key) + values.weight(item))
        entries.append((key.decode(), item))
    return entries


def _dict(budget: Budget, *items: Value) -> values.Map:
    made = _made(())
    for key, item in itertools.zip_longest(items[::2], items[1::2], fillvalue=b""):
        _set(budget, made, printing.text_of(budget, key), item)
    return made


def _set(budget: Budget, target: Value, key: Value, item: Value) -> values.Map:
    changed = _as_map(target)
    if not changed.made:
        raise Unsupported("set changes only a map that the template made; copy this one first, with merge (dict)")
    name = values.text(key)
    budget.spend(len(name))
    changed.data[unicode.storable(name)] = item
    return changed


def _lookup(source: Value, key: Value) -> Value | None:
    return _as_map(source).get(unicode.decode(values.text(key)))


def _get(budget: Budget, source: Value, key: Value) -> Value:
    found = _lookup(source, key)
    budget.step(values.weight(found))
    return b"" if found is None else found


def _dig(budget: Budget, first: Value, second: Value, third: Value, *more: Value) -> Value:
    *keys, fallback, found = first, second, third, *more
    for key in keys:
        if not isinstance(found, values.Map):
            raise ExecError(f"dig cannot look into {values.describe(found)}")
        if (found := _lookup(found, key)) is None:
            return fallback
        budget.step(values.weight(found))
    return found


def _chooser(keep: bool) -> Callable[..., values.Map]:
    def choose(budget: Budget, source: Value, *keys: Value) -> values.Map:
        named = {unicode.decode(values.text(key)) for key in keys}
        return _made(entry for entry in _entries(budget, source) if (entry[0] in named) == keep)

    return choose


def _keys(budget: Budget, *sources: Value) -> values.List:
    return list_of(key.encode() for source in sources for key, _ in _entries(budget, source))


def _merge(budget: Budget, target: Value, *sources: Value) -> values.Map:
    merged = _changeable(budget, target)
    for source in sources:
        _fill(budget, merged, source, 1)
    return merged


def _changeable(budget: Budget, value: Value) -> values.Map:
    """Return a map that Sprig may change in place. One from the data is copied, since templates share that."""
    return _as_map(value) if _as_map(value).made else _made(_entries(budget, value))


def _fill(budget: Budget, target: values.Map, source: Value, depth: int) -> None:
    limits.check_depth(depth, "the nesting of a value")
    for key, item in _entries(budget, source):
        present = target.get(key)
        if isinstance(item, values.Missing):
            continue
        if isinstance(present, values.Map) and isinstance(item, values.Map):
            target.data[key] = inner = _changeable(budget, present)
            _fill(budget, inner, item, depth + 1)
        elif not present:
            target.data[key] = item


FUNCTIONS = {
    **functions.table(
        schema.ARRAY,
        {
            "list": _list,
            "append": _append,
            "concat": _concat,
            "compact": _compact,
            "without": _without,
            "uniq": _uniq,
            "sortAlpha": _sort_alpha,
            "until": _until,
            "keys": _keys,
        },
    ),
    **functions.table(schema.OBJECT, {"dict": _dict, "merge": _merge, "pick": _chooser(True), "omit": _chooser(False)}),
    **functions.table(schema.OBJECT, {"set": _set}, by_value=True),
    **functions.table(schema.BOOL, {"has": _has, "hasKey": lambda budget, map, key: _lookup(map, key) is not None}),
    **functions.table(schema.ANY, {"first": _at(0), "last": _at(-1), "get": _get}),
    **functions.table(schema.ANY, {"dig": _dig}, by_value=True),
}
