"""This module tells whether a ResourceTemplate was deleted with `--cascade=orphan`.

Kubernetes shows that only for a moment, which a controller that is away would miss. What lasts is that it takes the
owner reference from the template's dependents. So each template has one, an empty ControllerRevision. The instances
cannot serve for that, as a foreground deletion would take them before their objects.
"""

from contextlib import suppress

from lieutenant_shim import errors
from lieutenant_shim.controller.resources.cached import Template
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.model import names, resources

_DEPENDENT = names.Kind("apps/v1", "ControllerRevision", "controllerrevisions")


def add_dependent(client: Client, template: Template) -> None:
    owner = {"apiVersion": resources.TEMPLATE.api_version, "kind": resources.TEMPLATE.kind}
    owner |= {"name": template.name, "uid": template.uid}
    body = {"metadata": {"name": _name(template), "ownerReferences": [owner]}, "data": {}, "revision": 1}
    with suppress(errors.AlreadyExists):
        client.call("POST", _url(template), body)


def remove_dependent(client: Client, template: Template) -> None:
    with suppress(errors.NotFound):
        client.call("DELETE", _url(template, _name(template)))


def is_orphaned(client: Client, template: Template) -> bool:
    if "orphan" in template.manifest["metadata"].get("finalizers", ()):
        return True
    with suppress(errors.NotFound):
        return not client.call("GET", _url(template, _name(template)))["metadata"].get("ownerReferences")
    return False


def _name(template: Template) -> str:
    return f"resourcetemplate-{template.uid}"


def _url(template: Template, *name: str) -> str:
    return url(_DEPENDENT, template.manifest["metadata"]["namespace"], *name)
