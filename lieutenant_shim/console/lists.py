"""These pages list the clusters and the tenants. Every choice is in the URL, so a view can be shared."""

from dataclasses import replace

from lieutenant_shim import errors
from lieutenant_shim.console.visit import Visit, unless_refused
from lieutenant_shim.fleet import catalog, columns, selection, spreadsheet, table
from lieutenant_shim.model import names
from lieutenant_shim.model.names import Kind
from lieutenant_shim.server import statuses

PAGE_SIZE = 50
FILTERS = ("q", "tenant", "template", "phase", "version", "where")

_UNKNOWN = "unknown"


def show(visit: Visit, kind: Kind) -> None:
    caller, shown = visit.caller, _columns(visit, kind)
    page = max(1, int(number)) if (number := visit.one("page")).isdecimal() and len(number) < 9 else 1
    found, mistake = None, ""
    try:
        query = _query(visit, shown)
        if visit.one("format") == "csv":
            return _send_csv(visit, kind, table.read(caller, kind, query))
        found = table.read(caller, kind, replace(query, offset=(page - 1) * PAGE_SIZE, limit=PAGE_SIZE))
    except errors.BadRequest as error:
        mistake = statuses.fail(visit.req, visit.resp, error)
    pages = -(-found.total // PAGE_SIZE) if found else 0
    if 0 < pages < page:
        return visit.redirect(visit.varied(page=str(pages)))
    tenants, _ = unless_refused(lambda: caller.listing.entries(caller.store, names.TENANT))
    templates, _ = unless_refused(lambda: catalog.names_of(caller.store))
    return visit.render(
        "list.html",
        kind=kind,
        table=found,
        mistake=mistake,
        columns=found.columns if found else shown,
        named_columns=columns.NAMED[kind],
        filters=[(name, value) for name in FILTERS for value in visit.every(name)],
        tenants=tenants,
        templates=templates,
        page=page,
        pages=pages,
        page_size=PAGE_SIZE,
    )


def _columns(visit: Visit, kind: Kind) -> list[str]:
    """Return the columns that were asked for. The id is always among them, as it is a row's link."""
    asked = [name.strip() for text in visit.every("columns") for name in text.split(",") if name.strip()]
    return list(dict.fromkeys(["id", *(asked or columns.DEFAULT[kind])]))


def _query(visit: Visit, shown: list[str]) -> table.Query:
    where = [*visit.every("where"), *(f"phase={phase}" for phase in visit.every("phase"))]
    where += [f"kubernetesVersion={'' if each == _UNKNOWN else each}" for each in visit.every("version")]
    return table.Query(
        selection=selection.parse(tenants=visit.every("tenant"), templates=visit.every("template")),
        columns=tuple(shown),
        where=tuple(where),
        sort_by=visit.one("sort_by"),
        search=visit.one("q"),
    )


def _send_csv(visit: Visit, kind: Kind, found: table.Table) -> None:
    visit.resp.content_type, visit.resp.data = spreadsheet.MEDIA_TYPE, spreadsheet.encode(found)
    visit.resp.downloadable_as = f"{kind.plural}.csv"
