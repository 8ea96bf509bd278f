"""These checks look at the tenants and clusters: their state, and what they need before they can be used."""

from collections import defaultdict
from collections.abc import Iterator

from lieutenant_shim import errors
from lieutenant_shim.doctor.findings import Result, Severity, or_ok
from lieutenant_shim.doctor.installation import Installation
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.fleet.phases import Phases
from lieutenant_shim.fleet.selection import Selection
from lieutenant_shim.fleet.status import Status
from lieutenant_shim.fleet.summary import Summary
from lieutenant_shim.kube.client import url
from lieutenant_shim.model import names, paths, words
from lieutenant_shim.settings import Settings
from lieutenant_shim.store import Store
from lieutenant_shim.store.kubernetes import accounts as account_tokens
from lieutenant_shim.templating import repositories as git

_STATES: dict[str, tuple[Severity, str]] = {
    "invalid": ("error", "Mend them or their templates. `lieutenant-shim status` gives each one's reason."),
    "waiting": ("warning", "Add what they wait for. `lieutenant-shim status` names it."),
    "behind": ("note", "`lieutenant-shim rollout` shows what would change, and with --apply changes it."),
}


def states(store: Store, settings: Settings) -> Iterator[Result]:
    return or_ok(_states(store, settings), "Every tenant and cluster is current.")


def _states(store: Store, settings: Settings) -> Iterator[Result]:
    found = defaultdict(list)
    for each in Status(store, read_library(store), settings, Selection()).objects():
        broken = (f"{problem['field']}: {problem['reason']}" for problem in each["brokenInputs"])
        found[each["state"]].append((f"{each['kind']} {each['id']}", next(iter([*each["reasons"], *broken]), "")))
    for state, (severity, advice) in _STATES.items():
        if listed := sorted(found[state]):
            example = f" The first: {reason}" if (reason := listed[0][1]) else ""
            message = f"Found {words.counted(len(listed), 'object')} {state}.{example}"
            yield Result(severity, message, advice, [name for name, _ in listed])


def git_secrets(store: Store, site: Installation) -> Iterator[Result]:
    """Check that the Secrets of managed repositories exist. Only their names are read."""
    if site.has_operator:
        yield from or_ok(_git_secrets(store, site), "Every Secret that a managed repository names exists.")
    else:
        message = "The Lieutenant Operator is not installed, so nothing reads Git Secrets or makes repositories."
        yield Result("note", message, "Make the repositories yourself, and have a template give their URLs.")


def _git_secrets(store: Store, site: Installation) -> Iterator[Result]:
    named_by: dict[tuple[str, str], dict[str, bool]] = defaultdict(dict)
    for kind in (names.TENANT_TEMPLATE, names.TENANT, names.CLUSTER):
        for each in read_library(store).values() if kind == names.TENANT_TEMPLATE else store.scan(kind):
            for path in git.SECRETS:
                spec, reference = paths.get(each, *path[:-3]), paths.get(each, *path[:-1]) or {}
                secret = reference.get("namespace") or site.namespace, reference.get("name", "")
                if secret[1] and "{{" not in "".join(secret) and git.repo_type([spec]) == "auto":
                    is_in_use = kind != names.TENANT_TEMPLATE and path == git.SECRET_NAME
                    named_by[secret].setdefault(f"{kind.kind} {names.name_of(each)}", is_in_use)
    for (namespace, name), users in sorted(named_by.items()):
        try:
            site.client.version(url(names.SECRET, namespace, name))
        except (errors.NotFound, errors.BadRequest):
            message = f"The Git Secret {namespace}/{name} does not exist, so the operator cannot manage repositories."
            advice = "Create it with the keys endpoint, token and hostKeys, or correct apiSecretRef."
            yield Result("error" if any(users.values()) else "warning", message, advice, sorted(users))
        except errors.Forbidden:
            message = f"You may not see whether the Git Secret {namespace}/{name} exists."
            yield Result("note", message, "Have somebody who may get it run the doctor.")


def repositories(store: Store, site: Installation | None) -> Iterator[Result]:
    return or_ok(_repositories(store, site), "Every cluster that is filled has a repository URL.")


def _repositories(store: Store, site: Installation | None) -> Iterator[Result]:
    phases, lacking = Phases({}, has_accounts=store.has_accounts), defaultdict(list)
    for cluster in store.scan(names.CLUSTER):
        summary = Summary.of(cluster)
        if (step := phases.step(summary)).phase == "no-repository":
            may_come = summary.obstacle == "no-url-yet" and site is not None and site.has_operator
            advice = step.next if may_come else "Create its catalog repository, and set gitRepo.url."
            lacking[may_come, advice].append(names.name_of(cluster))
    for (may_come, advice), ids in sorted(lacking.items()):
        message = f"Commodore cannot compile {words.counted(len(ids), 'cluster')} without a repository URL."
        yield Result("warning" if may_come else "error", message, advice, sorted(ids))


def accounts(store: Store, site: Installation) -> Iterator[Result]:
    return or_ok(_accounts(store, site), "Every cluster that is filled has an account with a token.")


def _accounts(store: Store, site: Installation) -> Iterator[Result]:
    """Find the clusters whose install URL could hand out no token. Only the Secrets' metadata is read."""
    found = {names.name_of(each): each for each in site.items(account_tokens.ACCOUNT, metadata_only=True)}
    secrets = site.items(names.SECRET, account_tokens.TOKEN_SECRETS, metadata_only=True)
    with_token = {names.annotation(each, account_tokens.ACCOUNT_NAME) for each in secrets}
    lacking, foreign = [], []
    for cluster in store.scan(names.CLUSTER):
        name = names.name_of(cluster)
        if name in found and not account_tokens.is_made_for(found[name], cluster):
            foreign.append(name)
        elif not (name in found and name in with_token) and Summary.of(cluster).obstacle != "waiting":
            lacking.append(name)
    if lacking:
        message = (
            f"Steward cannot be installed on {words.counted(len(lacking), 'cluster')} without an account and token."
        )
        advice = (
            "Read the operator's log." if site.has_operator else "Apply templates/access, and see that it is ready."
        )
        yield Result("error", message, advice, sorted(lacking))
    if foreign:
        message = "The ServiceAccounts with these clusters' names were not made for them."
        advice = f"If one is meant for its cluster, annotate it with {account_tokens.MARK}=ID."
        yield Result("error", message, advice, sorted(foreign))
