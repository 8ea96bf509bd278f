import json
import tracemalloc

import pytest

from lieutenant_shim import errors
from lieutenant_shim.kube import encoding


def page_of(*items):
    return b'{"items": [%b], "metadata": {"continue": "next"}}' % b",".join(items)


def named(name, fields=b"{}"):
    return b'{"metadata": {"managedFields": [{"fieldsV1": %b}], "name": "%b"}, "spec": "}\\"{"}' % (fields, name)


@pytest.mark.parametrize("depth", [300, 2000, 9990])
def test_an_object_that_is_too_deep_is_named_and_hides_nothing_else(caplog, depth):
    page = encoding.decode_page(
        page_of(named(b"a"), named(b"deep", b'{"f:a":' * depth + b"{}" + b"}" * depth), named(b"z"))
    )
    first, deep, last = page.items
    assert [first, last] == [json.loads(named(b"a")), json.loads(named(b"z"))]
    assert (deep["metadata"]["name"], deep["spec"], page.metadata) == ("deep", '}"{', {"continue": "next"})
    assert json.loads(encoding.encode(deep)) == deep
    assert [message.partition(":")[0] for message in caplog.messages] == ["deep is nested too deeply"]


@pytest.mark.parametrize("text", [b"", b"{}", b"<html>", page_of(named(b"a"))[:-9], b'{"metadata": {}}'])
def test_what_is_not_a_whole_page_is_never_taken_for_an_empty_one(text):
    with pytest.raises(errors.Unavailable):
        encoding.decode_page(text)


def test_a_page_takes_the_memory_of_its_largest_objects_and_not_of_all():
    dense = named(b"a", json.dumps({f"f:{number}": {} for number in range(2000)}).encode())

    def peak(count):
        text = page_of(*[dense] * count)
        tracemalloc.start()
        try:
            assert sum(1 for _ in encoding.decode_page(text).items) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(25) < 3 * peak(1)
