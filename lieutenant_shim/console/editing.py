"""These pages order a cluster, add a tenant, and change either: choose templates, fill in a form, preview, save."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from lieutenant_shim import errors
from lieutenant_shim.console import controls
from lieutenant_shim.console.entries import ID, TEMPLATES, TENANT, Entries
from lieutenant_shim.console.visit import Visit
from lieutenant_shim.fleet import catalog, create, forms, ids, inspect, previews, update, versions, views
from lieutenant_shim.fleet.caller import Caller
from lieutenant_shim.fleet.outcome import Outcome
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.server import statuses

_MAX_URL = 2000  # With the address of the sign-in around it, a longer one may not pass a proxy.


def order(visit: Visit, kind: Kind) -> None:
    visit.caller.store.authorize("create", kind)
    _Editor(visit, kind, None).answer()


def change(visit: Visit, kind: Kind, id: str) -> None:
    found = inspect.read(visit.caller, kind, id)
    visit.caller.store.authorize("patch", kind, names.name_of(found.manifest))
    _Editor(visit, kind, found).answer()


class _Editor:
    """An Editor answers one request of the form, for a new object or for the one that was `found`."""

    def __init__(self, visit: Visit, kind: Kind, found: inspect.Inspection | None) -> None:
        self._visit, self._kind = visit, kind
        self._stored: Manifest | None = found.manifest if found else None
        self._entries = Entries.read(visit, views.of(kind, found.manifest) if found else None)
        self._origins = {views.view_path(kind, each.path): each for each in found.fields} if found else {}
        overrides = [each for each in found.fields if each.owner in ("override", "removed")] if found else []
        self._overrides = {paths.dotted(each.path): each for each in overrides}
        self._resets = [each.path for name, each in self._overrides.items() if name in self._entries.resets]

    def answer(self) -> None:
        """Save, or show a step. A posted form is sent on to a URL that holds it, to which Back can return."""
        visit, entries = self._visit, self._entries
        step = visit.one("step") or ("preview" if visit.is_post else "fill" if self._stored else "choose")
        if step == "preview" and not entries.get(ID):
            entries.set(ID, ids.generate(self._kind))
        try:
            if visit.confirmation and self._save():
                done = "changed" if self._stored else "created"
                name = entries.get(ID) if self._stored else ids.prefixed(self._kind, entries.get(ID))
                return visit.redirect(visit.url(self._kind.plural, name, query={"done": done}))
        except errors.Unauthenticated:
            raise
        except errors.ShimError as error:
            return self._fill(failure=error)
        again = [("again", "yes")] if visit.confirmation else []
        if visit.is_post and len(url := visit.here([*entries.fields(), ("step", step), *again])) <= _MAX_URL:
            return visit.redirect(url)
        if step == "choose":
            return self._choose()
        return self._fill(preview=step == "preview", again=bool(again or visit.one("again")))

    def _save(self) -> bool:
        """Write what was previewed, and tell whether the object is now as asked. A second click finds it so."""
        if self._stored and not self._entries.edits and not self._resets:
            return True
        if self._visit.confirmation == self._basis():
            try:
                self._write(self._visit.caller)
                return True
            except (errors.Stale, errors.AlreadyExists):
                pass
        return not self._stored and self._exists_as_asked()

    def _exists_as_asked(self) -> bool:
        with suppress(errors.NotFound):
            return self._entries.are_in(
                views.of(self._kind, self._visit.caller.find(self._kind, self._entries.get(ID)))
            )
        return False

    @property
    def _tenant(self) -> str:
        return self._entries.get(TENANT)

    def _basis(self) -> str:
        asked = [self._entries.body(), self._resets, self._entries.half_fact]
        return previews.basis(self._visit.caller, asked, self._stored, self._tenant, self._entries.templates)

    def _write(self, caller: Caller) -> Outcome:
        if not self._stored:
            return create.create(caller, self._kind, self._entries.body())
        expected = None if caller.dry_run else [versions.of(self._stored)]
        return update.patch(caller, self._kind, self._entries.get(ID), self._entries.body(), expected, self._resets)

    def _choose(self, mistake: str = "") -> None:
        caller, tenants = self._visit.caller, None
        if self._kind == names.CLUSTER and not self._stored:
            tenants = caller.listing.entries(caller.store, names.TENANT, sort_by="displayName")
        groups = controls.template_groups(catalog.by_group(caller.store, self._kind), self._entries.templates)
        self._render("choose.html", groups=groups, tenants=tenants, mistake=mistake)

    def _fill(self, *, preview: bool = False, again: bool = False, failure: errors.ShimError | None = None) -> None:
        visit, entries, inputs = self._visit, self._entries, []
        try:
            if self._kind == names.CLUSTER and not self._tenant:
                raise errors.BadRequest("choose the tenant that the cluster belongs to")
            inputs = forms.form(visit.caller, self._kind, self._tenant, entries.templates).fields
        except (errors.TemplateError, errors.NotFound, errors.BadRequest) as error:
            if not self._stored or TEMPLATES in entries.edits:  # An object that waits for either can still be mended.
                return self._choose(statuses.fail(visit.req, visit.resp, error))
        shown, basis, outcome = controls.of(entries, inputs), "", None
        if preview and not entries.half_fact:
            try:
                basis = self._basis()
                outcome = self._write(replace(visit.caller, dry_run=True))
            except errors.Unauthenticated:
                raise
            except errors.ShimError as error:
                failure = error
        mistakes = []
        if failure:
            statuses.fail(visit.req, visit.resp, failure)
            mistakes = controls.place_mistakes(shown, self._kind, _problems(failure))
        return self._render(
            "form.html",
            controls=shown,
            mistakes=mistakes,
            origins=self._origins,
            overrides=self._overrides,
            may_move=not self._stored or visit.may("create", self._kind),
            outcome=outcome,
            result=outcome and previews.result(visit.caller, outcome),
            basis=basis,
            again=again,
        )

    def _render(self, page: str, **values: Any) -> None:
        outdated = [(controls.title(place), place, was) for place, was in self._entries.outdated.items()]
        self._visit.render(
            page, kind=self._kind, stored=self._stored, entries=self._entries, outdated=outdated, **values
        )


def _problems(error: errors.ShimError) -> list[Problem]:
    return error.problems or [Problem(ID if isinstance(error, errors.AlreadyExists) else (), str(error))]
