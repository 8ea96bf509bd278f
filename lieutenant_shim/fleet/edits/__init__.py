"""This package has the edits that a rollout makes to each selected object before it is completed."""

from lieutenant_shim import errors
from lieutenant_shim.fleet import selection
from lieutenant_shim.fleet.edits import adoption, fields, secrets, templates, tenants
from lieutenant_shim.fleet.edits.subject import FleetEdit, check_apart
from lieutenant_shim.fleet.request import Request
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.store import Store
from lieutenant_shim.templating.library import Library


def of(request: Request, store: Store, library: Library, destination: str) -> list[FleetEdit]:
    """Return the edits that a request asks for, in the order in which they are made. A bad request raises."""
    for name in (*request.move_to, *request.add_templates):
        if name not in library:
            raise selection.not_found("template", name, library)
    if request.kind and not (request.add_templates or request.remove_templates or request.values):
        raise errors.BadRequest("--kind is only for --add-template, --remove-template and --set")
    if both := set(request.add_templates) & set(request.remove_templates):
        raise errors.BadRequest(f"the template {min(both)} cannot be both added and removed")
    renames = list(map(fields.Rename.parse, request.renames))
    rotations = [secrets.Rotate.parse(text, store) for text in request.secrets]
    check_apart("--rename", ((each.old["Tenant"], each.new["Tenant"]) for each in renames))
    check_apart("--rotate-secret", ((each.old, each.new) for each in rotations))

    kind = (request.kind or names.CLUSTER).kind
    return [
        *([templates.Replace(request.selection.templates, request.move_to)] if request.move_to else []),
        *(templates.Remove(name, kind) for name in request.remove_templates),
        *(templates.Add(name, kind) for name in request.add_templates),
        *([tenants.Move(destination)] if destination else []),
        *renames,
        *(fields.Set.parse(text, request.kind) for text in request.values),
        *([adoption.Respell(store)] if request.adopt else []),
        # These look at the completed object, so they come last.
        *map(fields.Keep.parse, request.keep),
        *rotations,
        *([tenants.Guard()] if destination else []),
    ]


def destination(request: Request, store: Store) -> Manifest | None:
    """Return the tenant that the selected clusters move to, if the request names one."""
    if request.to_tenant is None:
        return None
    if not request.selection:
        raise errors.BadRequest("--to-tenant needs a selection, such as --cluster ID")
    (name,) = selection.resolve(store, selection.parse(tenants=[request.to_tenant])).tenants
    if not (tenant := store.get_by_listing(names.TENANT, name) if names.DNS_NAME.fullmatch(name) else None):
        raise selection.not_found("tenant", name, list(map(names.name_of, store.scan(names.TENANT))))
    if paths.get(tenant, "metadata", "deletionTimestamp"):
        raise errors.BadRequest(f"the tenant {name} is being deleted")
    return tenant
