"""These checks compare rights with needs: the services' with the roles in deploy/, and callers' with the API's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.doctor.findings import Result, or_ok
from lieutenant_shim.doctor.installation import (
    API,
    CONTROLLER,
    GO_API,
    WEBHOOK,
    WEBHOOK_CONFIGURATION,
    Installation,
    shipped,
)
from lieutenant_shim.kube.client import url
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.model.names import Kind

_ROLES = {
    API: "api/rbac.yaml",
    CONTROLLER: "controller/rbac.yaml",
    WEBHOOK: "webhook/rbac.yaml",
    GO_API: "extra-role/role.yaml",
}
_REVIEW = Kind("authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews")
_LOCAL_REVIEW = Kind(_REVIEW.api_version, "LocalSubjectAccessReview", "localsubjectaccessreviews")

# With the first right a caller can do something through the Go API, for which this API needs the others too.
_ALSO_NEEDED = {
    "update tenants": ["get tenants", "patch tenants"],
    "update clusters": ["get clusters", "patch clusters"],
    "update clusters/status": ["get clusters/status", "patch clusters/status"],
    "patch clusters/status": ["get clusters/status"],
    "delete tenants": ["get tenants", "list clusters"],
    "delete clusters": ["get clusters"],
}


class Right(NamedTuple):
    verb: str
    resource: str
    name: str = ""
    group: str = names.TENANT.group

    def __str__(self) -> str:
        return f"{self.verb} {self.resource} {self.name}".strip()


def of_services(site: Installation) -> Iterator[Result]:
    """Ask Kubernetes whether each installed program has every right of its shipped role."""
    if accounts := list(filter(site.has, _ROLES)):
        results = (result for account in accounts for result in _of_service(site, account))
        yield from or_ok(results, f"These accounts have all that their roles should give: {', '.join(accounts)}.")
    else:
        yield Result("note", "No program has its ServiceAccount in this namespace.", "Is this the right namespace?")


def _of_service(site: Installation, account: str) -> Iterator[Result]:
    file = _ROLES[account]
    lacking = [right for right in _granted(file, "Role") if not _allows(site, account, right, site.namespace)]
    with suppress(errors.Forbidden):  # A namespace's admin may ask only about that namespace.
        for right in _granted(file, "ClusterRole"):
            if right.resource == WEBHOOK_CONFIGURATION.plural:
                right = right._replace(name=site.webhook_configuration or right.name)
            lacking += [] if _allows(site, account, right, "") else [right]
    if lacking and account == GO_API:
        message = f"To run lieutenant-shim with all its features, the Go API's account {account} needs more rights."
        advice = f"Run `kubectl -n {site.namespace} apply -k deploy/extra-role` before you change its image."
        yield Result("note", message, advice, list(map(str, lacking)))
    elif lacking:
        # A site may do without a right to one named object, as with its own certificate. Other checks show any harm.
        is_broken = not all(right.name for right in lacking)
        advice = f"Apply your install again. deploy/{file} says what each right is for."
        message = f"The account {account} lacks rights."
        yield Result("error" if is_broken else "warning", message, advice, list(map(str, lacking)))


def _granted(file: str, kind: str) -> list[Right]:
    rules = (rule for role in shipped(file, kind) for rule in role["rules"])
    parts = ((rule["verbs"], rule["resources"], rule.get("resourceNames", [""]), rule["apiGroups"]) for rule in rules)
    return list(dict.fromkeys(Right(*each) for part in parts for each in product(*part)))


def _allows(site: Installation, account: str, right: Right, namespace: str) -> bool:
    resource, _, subresource = right.resource.partition("/")
    spec = {
        "user": f"system:serviceaccount:{site.namespace}:{account}",
        "groups": ["system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{site.namespace}"],
        "resourceAttributes": right._asdict()
        | {"resource": resource, "subresource": subresource, "namespace": namespace},
    }
    path = url(_LOCAL_REVIEW, namespace) if namespace else url(_REVIEW)
    return bool(site.client.call("POST", path, {"spec": spec})["status"]["allowed"])


def of_callers(site: Installation) -> Iterator[Result]:
    """Name those who are bound to roles that are enough for a request to the Go API, but not for one to this API."""
    return or_ok(_of_callers(site), "Every role that is enough for the Go API is enough for this one.")


def _of_callers(site: Installation) -> Iterator[Result]:
    services = {f"ServiceAccount {site.namespace}/{account}" for account in _ROLES}
    callers = defaultdict(list)
    for subject, rules in _rules_by_subject(site).items():
        if subject not in services and (lacking := _lacking(rules)):
            callers[", ".join(lacking)].append(subject)
    for rights, subjects in sorted(callers.items()):
        message = "These callers can make requests to the Go API that this API would refuse."
        yield Result("warning", message, f"Unless a group gives them that, add to their roles: {rights}.", subjects)


def _rules_by_subject(site: Installation) -> dict[str, list[Manifest]]:
    """Return the rules for Project Syn's kinds that each subject is bound to, as far as the user may see them."""
    found = {kind: list(site.items(_rbac(kind))) for kind in ("Role", "RoleBinding")}
    for kind in ("ClusterRole", "ClusterRoleBinding"):
        with suppress(errors.Forbidden):
            found[kind] = list(site.client.items(url(_rbac(kind))))
    roles = {(kind, names.name_of(each)): each for kind in ("Role", "ClusterRole") for each in found.get(kind, ())}
    rules: dict[str, list[Manifest]] = defaultdict(list)
    for binding in (*found["RoleBinding"], *found.get("ClusterRoleBinding", ())):
        role = roles.get((binding["roleRef"]["kind"], binding["roleRef"]["name"]), {})
        ours = [rule for rule in role.get("rules") or () if {names.TENANT.group, "*"} & {*rule.get("apiGroups", ())}]
        for subject in binding.get("subjects") or ():
            within = f"{subject.get('namespace') or site.namespace}/" if subject["kind"] == "ServiceAccount" else ""
            rules[f"{subject['kind']} {within}{subject['name']}"] += ours
    return dict(sorted(rules.items()))


def _rbac(kind: str) -> Kind:
    return Kind("rbac.authorization.k8s.io/v1", kind, f"{kind.lower()}s")


def _lacking(rules: list[Manifest]) -> list[str]:
    lacking = set()
    for held, needed in _ALSO_NEEDED.items():
        if reach := _reach(rules, held):
            for right in needed:
                has = _reach(rules, right)
                if "" not in has and (right.startswith("list") or not reach <= has):
                    lacking.add(right)
    return sorted(lacking)


def _reach(rules: Iterable[Manifest], right: str) -> set[str]:
    """Return the names of the objects for which rules give a right. The empty name stands for all."""
    verb, resource = right.split()
    spellings = {resource, "*", f"*/{resource.partition('/')[2]}"}
    giving = (rule for rule in rules if {verb, "*"} & {*rule["verbs"]} and spellings & {*rule.get("resources", ())})
    return {name for rule in giving for name in rule.get("resourceNames") or [""]}
