"""This module finds the lasting token of a cluster's ServiceAccount, if that account was made for the cluster."""

import base64
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from lieutenant_shim import errors
from lieutenant_shim.kube.client import Client, url
from lieutenant_shim.kube.informer import Informer
from lieutenant_shim.model import Manifest, names, paths, resources

MARK = "lieutenant-shim.dev/cluster"
"""With this annotation an admin says whose a hand-made account is."""

ACCOUNT = names.Kind("v1", "ServiceAccount", "serviceaccounts")
ACCOUNT_NAME = "kubernetes.io/service-account.name"
_PROVISIONER = "provisioner"  # The controller may impersonate it, so it gets rights that are no cluster's.
TOKEN_SECRETS = {"fieldSelector": "type=kubernetes.io/service-account-token"}


class _Secret(NamedTuple):
    created: str
    name: str
    uid: str
    account: str

    @classmethod
    def of(cls, manifest: Manifest) -> "_Secret":
        metadata = manifest["metadata"]
        account = paths.get(metadata, "annotations", ACCOUNT_NAME) or ""
        return cls(metadata["creationTimestamp"], metadata["name"], metadata["uid"], account)


class AccountTokens:
    """Kubernetes cannot select Secrets by account, so this knows their names, by a watch or from the last list."""

    def __init__(self, client: Client, namespace: str) -> None:
        self._client, self._namespace = client, namespace
        self._path = url(names.SECRET, namespace)
        self._informer = Informer(client, self._path, _Secret.of, query=TOKEN_SECRETS, metadata_only=True).start()
        self._listed: list[_Secret] = []

    def token_of(self, cluster: Manifest) -> str:
        """Return the token in the oldest Secret of the cluster's account, or raise `Unavailable` until there is one."""
        name = names.name_of(cluster)
        # A Secret that we have not heard of is younger than those we have, so it matters only if they fail.
        if not (secret := self._oldest(name, self._informer.current() or self._listed)):
            self._listed = list(map(_Secret.of, self._client.items(self._path, TOKEN_SECRETS, metadata_only=True)))
            secret = self._oldest(name, self._listed)
        if not secret or not (account := self._account(name)):
            raise errors.Unavailable("the cluster's ServiceAccount has no token yet; this URL stays good", 5)
        if not is_made_for(account, cluster):
            raise errors.Unavailable(
                f"the ServiceAccount {name} was not made for this cluster; if it is meant for it, "
                f"give it the annotation {MARK}={name}; this URL stays good",
                60,
            )
        if _is_an_earlier_token(account, secret, cluster):
            raise errors.Unavailable(
                f"the token of the ServiceAccount {name} was made for an earlier cluster of this id, "
                "and the controller has not replaced it yet; this URL stays good",
                15,
            )
        return base64.b64decode(secret["data"]["token"]).decode(errors="replace")

    def _oldest(self, account: str, known: Iterable[_Secret]) -> Manifest | None:
        for candidate in sorted(secret for secret in known if secret.account == account):
            with suppress(errors.NotFound):
                secret = self._client.call("GET", url(names.SECRET, self._namespace, candidate.name))
                if _Secret.of(secret) == candidate and paths.get(secret, "data", "token"):
                    return secret
        return None

    def _account(self, name: str) -> Manifest | None:
        """Return the account, which decides, since the operator also makes a Secret for one that it did not make."""
        try:
            return self._client.call("GET", url(ACCOUNT, self._namespace, name))
        except errors.NotFound:
            return None
        except errors.Forbidden as error:
            raise errors.Unavailable(
                "the service may not get ServiceAccounts, which deploy/api grants; this URL stays good", 60
            ) from error


def _is_an_earlier_token(account: Manifest, secret: Manifest, cluster: Manifest) -> bool:
    """Return whether a Secret is from an earlier account, or a template made either for an earlier cluster."""
    if names.annotation(secret, "kubernetes.io/service-account.uid") != account["metadata"]["uid"]:
        return True
    made = (each for each in (account, secret) if names.annotation(each, resources.MADE_BY))
    return not all(map(resources.OwnerId.of(cluster).had_made, made))


def is_made_for(account: Manifest, cluster: Manifest) -> bool:
    """Return whether an account that has a cluster's name was made for that cluster."""
    name, metadata = names.name_of(cluster), account["metadata"]
    annotations = metadata.get("annotations") or {}
    if MARK in annotations:
        return bool(annotations[MARK] == name)
    if name == _PROVISIONER:
        return False
    if owners := metadata.get("ownerReferences"):
        return any(owner["uid"] == cluster["metadata"]["uid"] for owner in owners)
    if maker := annotations.get(resources.MADE_BY):
        template = maker.partition("/")[2].partition(".")[0]
        return bool(maker == f"{metadata['namespace']}/{resources.InstanceKey(template, 'Cluster', name).name}")
    return name.startswith("c-")  # Made by hand, under a name that only clusters get.
