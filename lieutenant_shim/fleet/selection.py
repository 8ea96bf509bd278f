"""A selection says which tenants and clusters a command or a list is about, and means the same everywhere."""

import sys
from array import array
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, Protocol

import orjson

from lieutenant_shim import errors
from lieutenant_shim.fleet import ids
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model import selectors as label_selectors
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store
from lieutenant_shim.templating.library import Library, named_by

_MOST_BY_NAME = 20


class Source(Protocol):
    """A Source is a store or a backup, from which objects can be selected."""

    def get_by_listing(self, kind: Kind, name: str) -> Manifest | None: ...

    def scan(self, kind: Kind, *, tenant: str = "") -> Iterator[Manifest]: ...


class Traits(NamedTuple):
    """Traits are what a selection looks at. A list keeps them for every object, so they are small."""

    is_cluster: bool
    id: str
    tenant: str
    """This is a cluster's tenant, or a tenant's own id."""
    templates: tuple[str, ...]
    facts: "array[int]"
    """This holds the hash of each fact's key with its value."""
    fact_keys: frozenset[str]
    labels: bytes
    """The labels are kept as JSON."""

    @classmethod
    def of(cls, manifest: Manifest) -> "Traits":
        name, is_cluster = names.name_of(manifest), manifest["kind"] == names.CLUSTER.kind
        tenant = (paths.get(manifest, "spec", "tenantRef", "name") or "") if is_cluster else name
        templates = tuple(map(sys.intern, named_by(manifest)))
        facts = paths.get(manifest, "spec", "facts") or {}
        hashes, keys = array("q", map(hash, facts.items())), _shared(frozenset(facts))
        own_labels = orjson.dumps(paths.get(manifest, "metadata", "labels") or {})
        # A copy of the labels, because orjson's buffer has room to spare.
        return cls(is_cluster, name, sys.intern(tenant), templates, hashes, keys, bytes(memoryview(own_labels)))


@lru_cache(maxsize=256)
def _shared(keys: frozenset[str]) -> frozenset[str]:
    """Return one copy for all the clusters that have the same facts."""
    return keys


@dataclass(frozen=True)
class Selection:
    """A Selection names objects. The ids or names within one field are alternatives, and all else must hold."""

    tenants: frozenset[str] = frozenset()
    clusters: frozenset[str] = frozenset()
    templates: frozenset[str] = frozenset()
    facts: tuple[tuple[str, str], ...] = ()
    requirements: tuple[label_selectors.Requirement, ...] = ()

    def __bool__(self) -> bool:
        """Say whether the selection narrows anything."""
        return any((self.tenants, self.clusters, self.templates, self.facts, self.requirements))

    @property
    def only_tenant(self) -> str:
        """Return the tenant to which a store can narrow its list of clusters, or ''."""
        checks_names = self.clusters or self.templates or self.facts  # Another tenant's cluster may know them.
        return next(iter(self.tenants)) if len(self.tenants) == 1 and not checks_names else ""


def parse(
    tenants: Iterable[str] = (),
    clusters: Iterable[str] = (),
    templates: Iterable[str] = (),
    facts: Iterable[str] = (),
    selectors: Iterable[str] = (),
) -> Selection:
    return Selection(
        _names(tenants, "tenant"),
        _names(clusters, "cluster"),
        _names(templates, "template"),
        tuple(map(_fact, facts)),
        tuple(requirement for selector in selectors for requirement in _requirements(selector)),
    )


def resolve(store: Source, selection: Selection) -> Selection:
    """Return the selection with each id as it is stored, since one may be given without its prefix."""

    def stored_as(kind: Kind, given: str) -> str:
        prefixed = ids.prefixed(kind, given)
        with suppress(errors.Forbidden):
            if given != prefixed and names.DNS_NAME.fullmatch(prefixed):
                return (
                    prefixed
                    if store.get_by_listing(kind, prefixed) and not store.get_by_listing(kind, given)
                    else given
                )
        return given

    tenants = frozenset(stored_as(names.TENANT, given) for given in selection.tenants)
    clusters = frozenset(stored_as(names.CLUSTER, given) for given in selection.clusters)
    return replace(selection, tenants=tenants, clusters=clusters)


class Matcher:
    """A Matcher applies a selection to one fleet. It must see the tenants before the clusters."""

    def __init__(self, selection: Selection, library: Library, moved_to: Collection[str] = ()) -> None:
        """Start a pass. A cluster stays selected after its tenant has `moved_to` other templates, to follow it."""
        self._selection, self._library, self._moved_to = selection, library, frozenset(moved_to)
        self._tenants: dict[str, tuple[str, ...]] = {}
        self._ancestries: dict[tuple[str, ...], frozenset[str]] = {}
        self._known: dict[str, set[str]] = {"tenant": set(), "cluster": set(), "template": set(library)}
        self._fact_keys: set[str] = set()

    def selects(self, traits: Traits) -> bool:
        self._known["tenant"].add(traits.tenant)
        self._known["template"].update(traits.templates)
        if not self._moved_to.isdisjoint(traits.templates):  # An earlier run may have moved the last that named them.
            self._known["template"].update(self._selection.templates)
        self._fact_keys |= traits.fact_keys
        if traits.is_cluster:
            self._known["cluster"].add(traits.id)
        else:
            self._tenants[traits.id] = traits.templates

        chosen = self._selection
        if chosen.tenants and traits.tenant not in chosen.tenants:
            return False
        if chosen.clusters and not (traits.is_cluster and traits.id in chosen.clusters):
            return False
        follows_move = traits.is_cluster and not self._moved_to.isdisjoint(self._tenants.get(traits.tenant, ()))
        if chosen.templates and chosen.templates.isdisjoint(self.uses(traits)) and not follows_move:
            return False
        if chosen.facts and not all(hash(fact) in traits.facts for fact in chosen.facts):
            return False
        own_labels = orjson.loads(traits.labels) if chosen.requirements else {}
        return label_selectors.all_hold(chosen.requirements, own_labels)

    def uses(self, traits: Traits) -> frozenset[str]:
        """Return the templates that an object and its tenant name, `default`, and the parents of all these."""
        named = traits.templates + (self._tenants.get(traits.tenant, ()) if traits.is_cluster else ())
        if named not in self._ancestries:
            self._ancestries[named] = self._library.in_use(named)
        return self._ancestries[named]

    def unknown(self, *, tenants: bool = True) -> errors.BadRequest | None:
        """Return the error for an id or a template that does not exist, and that no object seen so far names."""
        chosen, templates = self._selection, self._known["template"].union(*self._ancestries.values())
        for what, wanted, known in (
            ("tenant", chosen.tenants if tenants else frozenset(), self._known["tenant"]),
            ("cluster", chosen.clusters, self._known["cluster"]),
            ("template", chosen.templates, templates),
        ):
            if wanted - known:
                return not_found(what, min(wanted - known), known)
        return None

    def unknown_facts(self) -> list[Problem]:
        """Warn of each selected fact that no cluster seen so far has, as an empty result looks like good news."""
        found = []
        for key in sorted({key for key, _ in self._selection.facts} - self._fact_keys):
            hint = names.nearest(key, self._fact_keys) or "; for what clusters report, see `get clusters --where`"
            found.append(Problem.warning("unknown-fact", f"no cluster has the fact {key[:100]!r}{hint}"))
        return found


def scan(store: Source, selection: Selection, matcher: Matcher) -> Iterator[tuple[Manifest, Traits, bool]]:
    """Yield at least the selected objects and their tenants, tenants first, and whether each is selected."""
    whole = chain(store.scan(names.TENANT), store.scan(names.CLUSTER, tenant=selection.only_tenant))
    for manifest in _read_by_name(store, selection) or whole:
        traits = Traits.of(manifest)
        yield manifest, traits, matcher.selects(traits)
    if error := matcher.unknown():
        raise error


def _read_by_name(store: Source, selection: Selection) -> list[Manifest]:
    """Return a few named clusters after their tenants, or nothing if one is missing: a hint needs all the names."""

    def read(kind: Kind, wanted: Collection[str]) -> list[Manifest]:
        asked = (store.get_by_listing(kind, name) for name in sorted(wanted) if names.DNS_NAME.fullmatch(name))
        found = list(filter(None, asked))
        return found if len(found) == len(wanted) else []

    if selection.tenants or selection.templates or len(selection.clusters) > _MOST_BY_NAME:
        return []
    clusters = read(names.CLUSTER, selection.clusters)
    tenants = read(names.TENANT, {Traits.of(cluster).tenant for cluster in clusters})
    return [*tenants, *clusters] if tenants else []


def check_not_empty(store: Store, namespace: str) -> None:
    """Raise if the namespace holds nothing, so that a job which looks in the wrong one does not pass."""
    kinds = (names.TENANT_TEMPLATE, names.TENANT, names.CLUSTER)
    if not store.is_local and not any(next(store.scan(kind), None) for kind in kinds):
        raise errors.NotFound(
            f"the namespace {namespace} has no tenant, cluster or template: name another with -n or NAMESPACE"
        )


def not_found(what: str, name: str, known: Collection[str]) -> errors.BadRequest:
    kind = {"tenant": names.TENANT, "cluster": names.CLUSTER}.get(what)
    spellings = ids.candidates(kind, name.lower()) if kind else [name]
    hint = next(filter(None, (names.nearest(spelling, known) for spelling in spellings)), "")
    return errors.BadRequest(f"the {what} {name!r} was not found{hint}")


def _names(given: Iterable[str], what: str) -> frozenset[str]:
    """Return the names, and refuse an empty one: an unset shell variable must not select the whole fleet."""
    found = frozenset(name.strip() for name in given)
    if "" in found or any(len(name) > 253 for name in found):
        raise errors.BadRequest(f"the name of a {what} has 1 to 253 characters")
    return found


def _requirements(selector: str) -> list[label_selectors.Requirement]:
    try:
        return label_selectors.parse(selector)
    except ValueError as error:
        raise errors.BadRequest(str(error)) from None


def _fact(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip() or key.endswith("!"):
        raise errors.BadRequest(f"a fact is selected as KEY=VALUE, not as {text[:80]!r}")
    return key.strip(), value.strip()
