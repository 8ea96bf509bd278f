"""This module knows which fields identify an object's repository, whether it is managed, and what a URL says."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from lieutenant_shim import errors
from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.model.problems import Problem

TEMPLATE = ("spec", "gitRepoTemplate")
URL = ("spec", "gitRepoURL")
TYPE, PATH, NAME = ((*TEMPLATE, key) for key in ("repoType", "path", "repoName"))
SECRET_NAME = (*TEMPLATE, "apiSecretRef", "name")
SECRETS = (SECRET_NAME, ("spec", "clusterTemplate", *SECRET_NAME[1:]))
"""These fields name a Secret for a Git server: for the object's own repository, and for a tenant's next cluster."""
TENANT_REF = ("spec", "tenantRef", "name")
HELD = {URL, TEMPLATE, TYPE, PATH, NAME, SECRET_NAME, (*TEMPLATE, "apiSecretRef", "namespace"), TENANT_REF}
"""If one of these changes, the operator makes another repository, or moves a cluster's files to one."""

_SCP_LIKE = re.compile(r"(?:[^/@]+@)?(?:\[[^\]/]+\]|[^/:]+):(?P<path>.*)")


def repo_type(specs: Iterable[Any]) -> str:
    """Return the repoType that these specs come to, strongest first, or '' if none of them has a repository."""
    repositories = [found for spec in specs if (found := paths.get(spec, "gitRepoTemplate")) is not None]
    types = (paths.get(repository, "repoType") for repository in repositories)
    return next(filter(None, types), "auto") if repositories else ""


def is_located(manifest: Manifest) -> bool:
    """Return whether the object says where its repository is, so that there may be one by now."""
    return bool(paths.get(manifest, *URL) or (paths.get(manifest, *PATH) and paths.get(manifest, *NAME)))


def is_held(manifest: Manifest, path: paths.Path) -> bool:
    """Return whether templates must leave the field alone.

    A repository that cannot exist yet may still get what it lacks.
    """
    return path in HELD and bool(paths.get(manifest, *path) or is_located(manifest))


def locate(url: str) -> tuple[str, str]:
    """Return the `path` and `repoName` of the repository at a URL."""
    try:
        if re.search(r"[\s\x00-\x1f\x7f]", url):
            raise ValueError("it holds a space or a control character")
        *groups, last = [segment for segment in _path_of(url).split("/") if segment] or [""]
        name = last.removesuffix(".git")
        if not groups or not name or {".", ".."} & {*groups, name}:
            raise ValueError("it needs a group and a repository name")
    except ValueError as error:
        example = "ssh://git@git.example.com/group/repo.git"
        reason = f"gitRepo.url is not a URL like {example}: {error}"
        raise errors.BadRequest(reason, problems=[Problem(URL, reason, "bad-url")]) from None
    return "/".join(groups), name


def managed_at(url: str) -> dict[paths.Path, str]:
    """Return the fields that have the operator manage the repository at this URL."""
    path, name = locate(url)
    return {TYPE: "auto", PATH: path, NAME: name}


def relocate(manifest: Manifest, previous: Manifest) -> None:
    """Move a managed repository to the new URL that a request gives."""
    url, type_ = (paths.get(manifest, *path) for path in (URL, TYPE))
    newly_managed = type_ != paths.get(previous, *TYPE) and not paths.get(previous, *NAME)
    if url and type_ != "unmanaged" and (url != paths.get(previous, *URL) or newly_managed):
        for path, value in managed_at(url).items():
            paths.put(manifest, path, value)


def url_strays(manifest: Manifest, previous: Manifest) -> bool:
    """Return whether an edit points the URL away from a managed repository, and leaves its path and name."""
    (url, path, name), (old_url, *old) = (
        [paths.get(each, *field) for field in (URL, PATH, NAME)] for each in (manifest, previous)
    )
    if not (url and path and name) or url == old_url or [path, name] != old:
        return False
    ending = rf"[/:]{re.escape(f'{path}/{name}'.strip('/'))}(\.git)?/*$"  # A server may put a prefix before it.
    return repo_type([manifest.get("spec")]) == "auto" and not re.search(ending, unquote(url), re.IGNORECASE)


def another_one(manifest: Manifest, previous: Manifest) -> Iterator[Problem]:
    """Yield a warning for each edit that has the operator make another repository."""
    if repo_type([manifest.get("spec")]) != "auto" or not is_located(previous):
        return
    for path in (PATH, NAME):
        if paths.get(previous, *path) and paths.get(previous, *path) != paths.get(manifest, *path):
            reason = "has changed, so the Lieutenant Operator will make another repository and leave the old one"
            yield Problem.warning("new-repository", reason, path)


def _path_of(url: str) -> str:
    if "://" not in url and (scp := _SCP_LIKE.fullmatch(url)):
        return scp["path"]
    parts = urlsplit(url if "://" in url else f"//{url}")
    if not re.fullmatch(r"(.*@)?(\[.*\]|[^:]*)(:[0-9]*)?", parts.netloc):
        raise ValueError("after the host comes '/', or ':' and a port")
    return unquote(parts.path, errors="strict")
