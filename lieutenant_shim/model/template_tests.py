"""A TemplateTest is only ever a file: no store holds it, and it has no CRD."""

from typing import Any, Literal

from lieutenant_shim.model.meta import Model, Resource

API_VERSION = "lieutenant-shim.dev/v1alpha1"
KIND = "TemplateTest"


class Refusal(Model):
    kind: Literal["Tenant", "Cluster", "Fleet"]
    name: str
    reason: str = ""
    """The problem's text must hold this."""


class Absence(Model):
    kind: str
    name: str


class TemplateTestSpec(Model):
    given: list[dict[str, Any]] = []
    """These are manifests, as `render` takes them."""
    expect: list[dict[str, Any]] = []
    """Each is a subset of a resulting object, in which null means absent."""
    refused: list[Refusal] = []
    absent: list[Absence] = []
    """No ResourceTemplate may make these objects for what is given."""


class TemplateTest(Resource):
    spec: TemplateTestSpec
