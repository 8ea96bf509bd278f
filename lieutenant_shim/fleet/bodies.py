"""This module turns a body, as people really send it, into a clean view. It refuses what it does not understand."""

from functools import cache
from itertools import islice
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from lieutenant_shim import errors
from lieutenant_shim.fleet import json_text, views
from lieutenant_shim.fleet.views import Fact, View
from lieutenant_shim.model import names, paths, validation
from lieutenant_shim.model.meta import Time
from lieutenant_shim.model.names import Kind
from lieutenant_shim.model.problems import Problem

_MAX_PROBLEMS = 10
_TYPES = ("auto", "unmanaged")


def _as_text(value: Any) -> Any:
    return json_text.encode(value).decode() if isinstance(value, json_text.Number | int | float) else value


def _as_list(value: Any) -> Any:
    """Return several names as a list, also if they came as `"gold, gke"`, as in the annotation."""
    if isinstance(value, str):
        value = [value]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return list(dict.fromkeys(" ".join(value).replace(",", " ").split()))
    return value


def _as_fact(value: Any) -> Fact | None:
    return None if value is None else Fact.read(json_text.encode(value))


def _as_type(value: str) -> str:
    if (chosen := value.strip().lower()) not in ("", *_TYPES):
        raise ValueError(f"should be 'auto' or 'unmanaged'{names.nearest(chosen, _TYPES)}")
    return chosen


Strings = dict[str, Annotated[str | None, BeforeValidator(_as_text)]]


class Body(BaseModel):
    """A Body allows null everywhere, and a field's name counts in any case."""

    model_config = ConfigDict(extra="allow", strict=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known, result = _by_lower_case(cls), {}
        for typed, value in given.items():
            if (key := known.get(typed.lower(), typed)) in result:
                raise ValueError(f"{key} is given twice")
            result[key] = value
        return result


@cache
def _by_lower_case(model: type[Body]) -> dict[str, str]:
    return {(info.alias or name).lower(): info.alias or name for name, info in model.model_fields.items()}


class VersionInfo(Body):
    url: str | None = None
    gitSha: str | None = None
    version: str | None = None
    path: str | None = None


class InstanceVersionInfo(VersionInfo):
    component: str | None = None


class CompileMeta(Body):
    lastCompile: Time | None = None
    commodoreBuildInfo: Strings | None = None
    global_: VersionInfo | None = Field(None, alias="global")
    tenant: VersionInfo | None = None
    packages: dict[str, VersionInfo | None] | None = None
    instances: dict[str, InstanceVersionInfo | None] | None = None


class GitRepo(Body):
    url: Annotated[str, AfterValidator(str.strip)] | None = None
    type: Annotated[str, AfterValidator(_as_type)] | None = None
    deployKey: str | None = None
    hostKeys: str | None = None


class TenantGitRepo(GitRepo):
    revision: str | None = None


class _Object(Body):
    id: str | None = None
    template: Annotated[str, AfterValidator(str.strip)] | None = None
    templates: Annotated[list[str] | None, BeforeValidator(_as_list)] = None
    displayName: str | None = None
    globalGitRepoRevision: str | None = None
    annotations: Strings | None = None
    labels: Strings | None = None


class Tenant(_Object):
    gitRepo: TenantGitRepo | None = None
    globalGitRepoURL: str | None = None


class Cluster(_Object):
    tenant: str | None = None
    gitRepo: GitRepo | None = None
    tenantGitRepoRevision: str | None = None
    facts: Strings | None = None
    dynamicFacts: dict[str, Annotated[Any, AfterValidator(_as_fact)]] | None = None
    compileMeta: CompileMeta | None = None
    installURL: str | None = None


def clean(kind: Kind, sent: dict[str, Any]) -> tuple[View, list[Problem]]:
    """Return the body of a tenant or cluster as a view that keeps its nulls, with warnings of what is ignored."""
    view = read(Tenant if kind == names.TENANT else Cluster, sent)
    view.pop("installURL", None)
    if "," in (view.get("template") or "") and not view.get("templates"):
        view["templates"] = _as_list(view.pop("template"))
    (view.get("annotations") or {}).pop(names.SOURCES, None)  # An answer of the Go API shows it.
    given = [(section, key) for section in ("annotations", "labels") for key in view.get(section) or ()]
    hidden = [path for path in given if not views.is_shown(*path)]
    _refuse([Problem(path, f"cannot be set: {_way_to_set(path[1])}", "bad-request") for path in hidden])
    # Lieutenant's description has these two for a tenant too, so its clients may send them.
    repository = (view.get("gitRepo") or {}) if kind == names.TENANT else {}
    ignored = [key for key in ("deployKey", "hostKeys") if repository.pop(key, None)]
    return view, [Problem.warning("ignored", f"ignored gitRepo.{key}, which only a cluster has") for key in ignored]


def read(model: type[Body], sent: dict[str, Any]) -> View:
    """Return the fields that were sent as plain data, or raise `BadRequest` if one is unknown or of the wrong type."""
    try:
        body = model.model_validate(sent)
    except ValidationError as error:
        _refuse([problem._replace(code="bad-request") for problem in validation.explain(error)])
    unknown: list[Problem] = []
    view: View = _as_sent(body, (), unknown)
    _refuse(unknown)
    return view


def _refuse(problems: list[Problem]) -> None:
    if shown := problems[:_MAX_PROBLEMS]:
        raise errors.BadRequest("; ".join(map(_sentence, shown)), problems=shown)


def _sentence(problem: Problem) -> str:
    reason = problem.reason.replace("a valid ", "a ")
    if problem.code == "unknown-field":
        return f"unknown field {problem.field}{reason.removeprefix('is unknown')}"
    return f"{problem.field} {reason}" if reason.startswith(("should", "cannot")) else str(problem)


def _as_sent(value: Any, path: paths.Path, unknown: list[Problem]) -> Any:
    """Return plain data with only the fields that were given. Those that no model has go into `unknown`."""
    if isinstance(value, Body):
        for key in islice(value.model_extra or (), max(0, _MAX_PROBLEMS - len(unknown))):
            hint = names.nearest(key, _by_lower_case(type(value)).values())
            unknown.append(Problem((*path, key[:100]), f"is unknown{hint}", "unknown-field"))
        given = ((name, info) for name, info in type(value).model_fields.items() if name in value.model_fields_set)
        value = {info.alias or name: getattr(value, name) for name, info in given}
    if isinstance(value, dict):
        return {key: _as_sent(item, (*path, key), unknown) for key, item in value.items()}
    return value


def _way_to_set(key: str) -> str:
    if key == names.TENANT_LABEL:
        return "use the field tenant"
    return "use the field templates" if key in (names.TEMPLATES, names.TEMPLATE_LABEL) else "it is the service's own"
