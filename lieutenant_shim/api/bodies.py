"""The bodies that the API takes, as people really send them, turned into clean views."""

import difflib
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from lieutenant_shim import errors
from lieutenant_shim.api import json_text
from lieutenant_shim.fleet import views
from lieutenant_shim.fleet.views import Fact, View
from lieutenant_shim.model import names, paths, validation
from lieutenant_shim.model.meta import Time
from lieutenant_shim.model.problems import Problem

_MAX_PROBLEMS = 10


def _as_text(value: Any) -> Any:
    return json_text.encode(value).decode() if isinstance(value, json_text.Number | bool) else value


def _as_list(value: Any) -> Any:
    """`"gold, gke"`, as in the annotation, means the same as a list."""
    if isinstance(value, str):
        value = [value]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return list(dict.fromkeys(" ".join(value).replace(",", " ").split()))
    return value


def _as_fact(value: Any) -> Fact | None:
    return None if value is None else Fact.read(json_text.encode(value))


Strings = dict[str, Annotated[str | None, BeforeValidator(_as_text)]]


class Body(BaseModel):
    """Null is allowed everywhere, and a field's name counts in any case."""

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
    type: str | None = None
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


def parse(raw: bytes, model: type[Body], warnings: list[str], *, patch: bool = False) -> View:
    """Nulls stay. An unknown field is refused in a patch, and otherwise dropped with a warning."""
    try:
        body = model.model_validate(json_text.decode(raw))
    except ValidationError as error:
        problems = [problem._replace(code="bad-request") for problem in validation.explain(error)[:_MAX_PROBLEMS]]
        raise errors.BadRequest("; ".join(map(_sentence, problems)), problems=problems) from None
    unknown: list[paths.Path] = []
    view: View = _as_sent(body, (), unknown)
    if unknown and patch:
        problems = [Problem(path, "is unknown", "unknown-field") for path in unknown[:_MAX_PROBLEMS]]
        raise errors.BadRequest(f"unknown field {', '.join(each.field for each in problems)}", problems=problems)
    warnings += [f"ignored the unknown field {paths.dotted(path)}" for path in unknown]
    view.pop("installURL", None)
    if "," in (view.get("template") or "") and not view.get("templates"):
        view["templates"] = _as_list(view.pop("template"))
    for section in ("annotations", "labels"):
        for key in [key for key in view.get(section) or () if not views.is_shown(section, key)]:
            del view[section][key]
            way = "use the field templates" if key in (names.TEMPLATES, names.TEMPLATE_LABEL) else "the service sets it"
            warnings.append(f"ignored the {section[:-1]} {key}: {way}")
    if repository := view.get("gitRepo"):
        _tidy_repository(repository, model, warnings, patch)
    return view


def _sentence(problem: Problem) -> str:
    reason = problem.reason.replace("a valid ", "a ")
    return f"{problem.field} {reason}" if reason.startswith("should") else str(problem)


def _as_sent(value: Any, path: paths.Path, unknown: list[paths.Path]) -> Any:
    """Plain data, with only the fields that were given. Those that no model has go into `unknown`."""
    if isinstance(value, Body):
        unknown += [(*path, key[:100]) for key in value.model_extra or ()]
        given = ((name, info) for name, info in type(value).model_fields.items() if name in value.model_fields_set)
        value = {info.alias or name: getattr(value, name) for name, info in given}
    if isinstance(value, dict):
        return {key: _as_sent(item, (*path, key), unknown) for key, item in value.items()}
    return value


def _tidy_repository(repository: View, model: type[Body], warnings: list[str], patch: bool) -> None:
    for key in ("deployKey", "hostKeys") if model is Tenant else ():
        if repository.pop(key, None):
            warnings.append(f"ignored gitRepo.{key}, which only a cluster has")
    if patch or not repository.get("type"):
        return
    repository["type"] = repository["type"].strip().lower()
    if repository["type"] in ("auto", "unmanaged"):
        return
    if repository.get("url"):
        warnings.append(f"gitRepo.type {repository['type']!r} is not 'unmanaged', so it counts as 'auto'")
        repository["type"] = "auto"
    elif difflib.get_close_matches(repository["type"], ["unmanaged"]):  # A template might then manage it.
        raise errors.BadRequest("gitRepo.type should be 'auto' or 'unmanaged'")
    else:
        warnings.append(f"ignored gitRepo.type {repository.pop('type')!r}, which is not 'auto' or 'unmanaged'")
