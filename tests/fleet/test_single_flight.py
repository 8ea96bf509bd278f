"""A shared read is never older than the request that gets it."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lieutenant_shim import errors
from lieutenant_shim.fleet.single_flight import SingleFlight, SingleFlights


def test_everybody_sees_what_they_wrote_before_they_asked():
    written, serial = set(), itertools.count()

    def read():
        seen = set(written)
        threading.Event().wait(0.002)
        return next(serial), seen

    shared = SingleFlight(read)

    def write_and_read(number):
        written.add(number)
        which, seen = shared()
        assert number in seen
        return which

    with ThreadPoolExecutor(16) as threads:
        assert len(set(threads.map(write_and_read, range(400)))) < 400


def test_a_failure_is_not_kept_for_the_next_caller():
    outcomes = [errors.Unavailable("away"), "back"]

    def read():
        if isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return outcome

    shared = SingleFlight(read)
    with pytest.raises(errors.Unavailable):
        shared()
    assert shared() == "back"


def test_callers_with_other_arguments_share_nothing():
    def read(token, name):
        threading.Event().wait(0.002)
        return token, name

    shared, asked = SingleFlights(read), list(itertools.product("ab", "xy")) * 50
    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(lambda key: shared(*key), asked)) == asked
