"""This module reads an AdmissionReview as the API server sends it, and answers as it expects."""

import base64
from collections.abc import Sequence
from typing import Literal, NamedTuple

import jsonpatch
import orjson
from pydantic import BaseModel, Field, ValidationError

from lieutenant_shim import errors, logs
from lieutenant_shim.kube import encoding
from lieutenant_shim.model import Manifest, validation
from lieutenant_shim.templating import managers

_MAX_WARNINGS, _MAX_WARNING = 8, 500  # Past 4,096 characters in all, the API server cuts each to 256.
_MAX_REASON = 4000
_REFUSALS = {errors.InUse: (409, "Conflict"), errors.TooLarge: (413, "RequestEntityTooLarge")}


class _Kind(BaseModel):
    group: str = ""
    kind: str


class _User(BaseModel):
    username: str = ""


class Request(BaseModel):
    uid: str
    kind: _Kind
    operation: Literal["CREATE", "UPDATE", "DELETE", "CONNECT"]
    namespace: str = ""
    subresource: str = Field("", alias="subResource")
    user: _User = Field(default_factory=_User, alias="userInfo")
    new: Manifest | None = Field(None, alias="object")
    old: Manifest | None = Field(None, alias="oldObject")
    options: Manifest | None = None
    dry_run: bool = Field(False, alias="dryRun")
    is_our_create: bool = False
    """The API or a command sent this create. `import` also sends objects that have no record."""


class _Review(BaseModel):
    request: Request


class Verdict(NamedTuple):
    """A Verdict is the decision on a write, and by default it admits the object as it came."""

    manifest: Manifest | None = None
    """This is stored in the place of what was sent."""
    warnings: Sequence[str] = ()
    refusal: errors.ShimError | None = None


def read(body: bytes) -> Request:
    """Return the request in an AdmissionReview."""
    try:
        request = _Review.model_validate(encoding.decode(body)).request
    except errors.Unavailable as error:
        raise errors.BadRequest("the body is not an AdmissionReview: it is not a JSON object") from error
    except ValidationError as error:
        raise errors.BadRequest(f"the body is not an AdmissionReview: {validation.explain(error)[0]}") from error
    # Kubernetes has noted the sender there by now, under the name of its program.
    senders = [entry.get("manager") for entry in managers.entries(request.new)]
    request.is_our_create = senders == [managers.OURS] and request.operation == "CREATE"
    return request


def answer(request: Request, verdict: Verdict) -> Manifest:
    response: Manifest = {"uid": request.uid, "allowed": not verdict.refusal}
    if verdict.refusal:
        response["status"] = _status(request, verdict.refusal)
    elif verdict.manifest and (patch := jsonpatch.make_patch(request.new or {}, verdict.manifest).patch):
        response |= {"patchType": "JSONPatch", "patch": base64.b64encode(orjson.dumps(patch)).decode()}
    if warnings := list(dict.fromkeys(verdict.warnings)):
        if len(warnings) > _MAX_WARNINGS:
            warnings[_MAX_WARNINGS - 1 :] = [f"and {len(warnings) - _MAX_WARNINGS + 1} more warnings"]
        response["warnings"] = [_shown(warning, _MAX_WARNING) for warning in warnings]
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}


def _status(request: Request, refusal: errors.ShimError) -> Manifest:
    """Return a refusal as a Status. A forced apply answers a 409 or a 422 by deleting, so only a create gets those."""
    code, reason = (
        _REFUSALS.get(type(refusal), (422, "Invalid")) if request.operation == "CREATE" else (403, "Forbidden")
    )
    status = {"code": code, "reason": reason, "message": _shown(str(refusal), _MAX_REASON)}
    if isinstance(refusal, errors.InUse):
        status["details"] = {
            "causes": [{"reason": each.code, "message": status["message"]} for each in refusal.problems]
        }
    return status


def _shown(text: str, length: int) -> str:
    return logs.printable(text[:length])[:length]
