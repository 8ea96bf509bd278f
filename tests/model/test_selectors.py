import pytest

from lieutenant_shim import errors
from lieutenant_shim.fleet import selection
from lieutenant_shim.model import selectors
from tests.support.kube import manifest

FLEET = {
    "c-bare": {},
    "c-empty": {"tier": ""},
    "c-gold": {"tier": "gold", "example.com/wave": "2"},
    "c-silver": {"tier": "silver", "example.com/wave": "10", "in": "in"},
}
SELECTORS = {
    "": "c-bare c-empty c-gold c-silver",
    "tier": "c-empty c-gold c-silver",
    "! tier": "c-bare",
    "tier=": "c-empty",
    "tier=gold": "c-gold",
    " tier == gold ": "c-gold",
    "tier!=gold": "c-bare c-empty c-silver",
    "tier in (gold, silver)": "c-gold c-silver",
    "tier in(gold,)": "c-empty c-gold",
    "tier notin (gold,silver),tier": "c-empty",
    "tier in (gold,silver), example.com/wave>2": "c-silver",
    "example.com/wave<10": "c-gold",
    "tier>1": "",
    "tier=gold,tier=silver": "",
    "in in (in)": "c-silver",
}
MALFORMED = ["=gold", "tier=a b", "tier,", "tier in gold", "tier in (a", "tier>x", "!tier=gold", "a/b/c", "tier=-", "é"]


@pytest.mark.parametrize(("selector", "expected"), SELECTORS.items())
def test_a_selector_selects(selector, expected):
    rules = selectors.parse(selector)
    assert [name for name, own in FLEET.items() if selectors.all_hold(rules, own)] == expected.split()


@pytest.mark.parametrize("selector", [*MALFORMED, "a," * 3000])
def test_a_malformed_selector_is_refused(selector):
    with pytest.raises(errors.BadRequest, match="label selector"):
        selection.parse(selectors=[selector])


def test_kubernetes_reads_these_selectors_in_the_same_way(kube):
    kube.apply(*(manifest("Cluster", name, {}, labels=own) for name, own in FLEET.items()))

    def ask(selector):
        answer = kube.plane.http.get(kube.url("Cluster"), params={"labelSelector": selector})
        return " ".join(item["metadata"]["name"] for item in answer.json()["items"]) if answer.ok else None

    assert {selector: ask(selector) for selector in SELECTORS} == SELECTORS
    assert [selector for selector in MALFORMED if ask(selector) is not None] == []
