"""This module has what every Kubernetes object has, and the conventions that the models follow.

`X | None` stands for a Go pointer and a `Literal` for a named string type. Defaults are Go's zero values.
"""

import ast
import inspect
from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from lieutenant_shim.model import times

UNSET: Any = ""  # The zero value of a `Literal`. A manifest may leave the field out but not spell this.


def _check_time(text: str) -> str:
    times.parse(text)
    return text


Time = Annotated[str, AfterValidator(_check_time), Field(json_schema_extra={"format": "date-time"})]


def _describe_fields(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """Describe each field by the string under it. Pydantic would do so at import, which slows every start."""
    for each in reversed(model.__mro__[: model.__mro__.index(Model)]):
        (definition,) = ast.parse(inspect.getsource(each)).body
        for before, after in pairwise(ast.iter_child_nodes(definition)):
            match before, after:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    key = model.model_fields[name].alias or name
                    schema["properties"][key]["description"] = inspect.cleandoc(text)


class Model(BaseModel):
    """A Model coerces nothing, and lets unknown fields pass because a newer operator's CRDs have some."""

    model_config = ConfigDict(extra="allow", strict=True, json_schema_extra=_describe_fields, defer_build=True)


class OwnerReference(Model):
    apiVersion: str = ""
    kind: str = ""
    name: str = ""
    uid: str = ""
    controller: bool | None = None
    blockOwnerDeletion: bool | None = None


class ObjectMeta(Model):
    name: str = ""
    generateName: str = ""
    namespace: str = ""
    selfLink: str = ""
    uid: str = ""
    resourceVersion: str = ""
    generation: int = 0
    creationTimestamp: Time = ""
    deletionTimestamp: Time | None = None
    deletionGracePeriodSeconds: int | None = None
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    ownerReferences: list[OwnerReference] = []
    finalizers: list[str] = []


class Resource(Model):
    kind: str = ""
    apiVersion: str = ""
    metadata: ObjectMeta = Field(default_factory=ObjectMeta)
