"""An Installation reads what several checks need to know of one namespace, as the user."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import yaml

from lieutenant_shim import bundled, errors
from lieutenant_shim.fleet.deletable import GIT_REPO
from lieutenant_shim.kube.client import Client, Query, url
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.names import Kind
from lieutenant_shim.store.kubernetes.accounts import ACCOUNT

API, CONTROLLER, WEBHOOK = "lieutenant-shim", "lieutenant-shim-controller", "lieutenant-shim-webhook"
GO_API = "lieutenant-api"
"""These are the names of the programs' ServiceAccounts."""

WEBHOOK_CONFIGURATION = Kind(
    "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"
)
WEBHOOK_NAME = "admit.lieutenant-shim.dev"


def shipped(file: str, kind: str) -> list[Manifest]:
    """Return the objects of one kind in a file of deploy/, which is the only statement of what should be there."""
    documents = yaml.safe_load_all((bundled.DEPLOY / file).read_bytes())
    return [each for each in documents if each["kind"] == kind]


class Installation:
    def __init__(self, client: Client, namespace: str) -> None:
        self.client, self.namespace = client, namespace

    def get(self, kind: Kind, name: str) -> Manifest | None:
        with suppress(errors.NotFound):
            return self.client.call("GET", url(kind, self.namespace, name))
        return None

    def items(self, kind: Kind, query: Query | None = None, *, metadata_only: bool = False) -> Iterator[Manifest]:
        return self.client.items(url(kind, self.namespace), query, metadata_only=metadata_only)

    def serves(self, kind: Kind) -> bool:
        """Return whether Kubernetes knows a kind, which every user may ask."""
        with suppress(errors.NotFound):
            served = self.client.call("GET", f"/apis/{kind.api_version}")["resources"]
            return any(each["name"] == kind.plural for each in served)
        return False

    def has(self, account: str) -> bool:
        """Return whether a program is installed. Its account tells, as its Deployment may have any name."""
        return self.get(ACCOUNT, account) is not None

    def is_known_to_have(self, *accounts: str) -> bool:
        """Return whether the user can see that one of these programs is installed."""
        with suppress(errors.Forbidden):
            return any(map(self.has, accounts))
        return False

    @cached_property
    def has_operator(self) -> bool:
        return self.serves(GIT_REPO)

    @cached_property
    def webhook_configuration(self) -> str:
        """Return the name of the configuration of this namespace's webhook, or '' if the user can see none."""
        with suppress(errors.Forbidden):
            for each in self.client.items(url(WEBHOOK_CONFIGURATION)):
                for hook in each.get("webhooks", ()):
                    selected = paths.get(hook, "namespaceSelector", "matchLabels", "kubernetes.io/metadata.name")
                    if (hook["name"], selected) == (WEBHOOK_NAME, self.namespace):
                        return names.name_of(each)
        return ""
