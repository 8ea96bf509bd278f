#!/usr/bin/env python3
"""Make sure that Gitea has the repositories, classes and deploy keys that Commodore and Steward need.

This is an example to copy. Run it every few minutes, since Steward reports its key only once it is installed. It
deletes no repository and overwrites no file. It reads these variables:

    API, TOKEN          The URL of lieutenant-shim, and a token that may list tenants and clusters.
    GITEA, GITEA_TOKEN  The URL of Gitea, and a token that may write organizations and repositories.
    GIT                 How the repositories' URLs start, as ssh://git@HOST. Others are passed over.
"""

import base64
import json
import os
import sys
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

KEY_TITLE = "steward"


def call(method, url, token, body=None):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with urlopen(Request(url, body and json.dumps(body).encode(), headers, method=method), timeout=60) as answer:
        return json.loads(answer.read() or "null")


def lieutenant(path):
    return call("GET", os.environ["API"].rstrip("/") + path, os.environ["TOKEN"])


def gitea(method, path, body=None):
    return call(method, f"{os.environ['GITEA'].rstrip('/')}/api/v1{quote(path)}", os.environ["GITEA_TOKEN"], body)


def exists(path):
    try:
        return bool(gitea("GET", path))
    except HTTPError as error:
        if error.code == 404:
            return False
        raise


def repository_of(item):
    """Return a tenant's or cluster's repository as OWNER/NAME, or None if it is not ours to make."""
    repository, start = item["gitRepo"], os.environ["GIT"].rstrip("/") + "/"
    if repository.get("type") == "unmanaged" and repository.get("url", "").startswith(start):
        return repository["url"].removeprefix(start).removesuffix(".git")
    return None


def ensure_repository(repository):
    owner, _, name = repository.partition("/")
    if not exists(f"/repos/{repository}"):
        if not exists(f"/orgs/{owner}"):
            gitea("POST", "/orgs", {"username": owner, "visibility": "private"})
        gitea("POST", f"/orgs/{owner}/repos", {"name": name, "private": True, "auto_init": True})
        print(f"{repository}: created")


def ensure_file(repository, name, text):
    if not exists(f"/repos/{repository}/contents/{name}"):
        content = base64.b64encode(text.encode()).decode()
        gitea("POST", f"/repos/{repository}/contents/{name}", {"content": content, "message": f"Add {name}"})
        print(f"{repository}: added {name}")


def ensure_key(repository, key):
    """Let this key read the repository, in the place of any that Steward had before."""
    keys = gitea("GET", f"/repos/{repository}/keys")
    if any(known["key"].split()[:2] == key.split()[:2] for known in keys):
        return
    for known in keys:
        if known["title"] == KEY_TITLE:
            gitea("DELETE", f"/repos/{repository}/keys/{known['id']}")
    gitea("POST", f"/repos/{repository}/keys", {"title": KEY_TITLE, "key": key, "read_only": True})
    print(f"{repository}: added Steward's key")


def ensure_tenant(tenant):
    if repository := repository_of(tenant):
        ensure_repository(repository)
        ensure_file(repository, "common.yml", "parameters: {}\n")


def ensure_cluster(cluster, tenant):
    if classes := tenant and repository_of(tenant):
        ensure_file(classes, f"{cluster['id']}.yml", "classes:\n  - .common\n")
    if catalog := repository_of(cluster):
        ensure_repository(catalog)
        if key := cluster["gitRepo"].get("deployKey"):
            ensure_key(catalog, key)


def main():
    if missing := [name for name in ("API", "TOKEN", "GITEA", "GITEA_TOKEN", "GIT") if not os.environ.get(name)]:
        sys.exit(f"Set {', '.join(missing)}.")
    tenants, failed = {tenant["id"]: tenant for tenant in lieutenant("/tenants")}, False
    for item in [*tenants.values(), *lieutenant("/clusters")]:
        try:
            if "tenant" in item:
                ensure_cluster(item, tenants.get(item["tenant"]))
            else:
                ensure_tenant(item)
        except HTTPError as error:  # One bad name or key must not hold up the others.
            print(f"{item['id']}: Gitea answered {error.code}: {error.read().decode()}", file=sys.stderr)
            failed = True
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
