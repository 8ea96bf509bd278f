"""These are the kinds, labels and annotations. Our own are stored, so their names never change."""

import difflib
import re
from collections.abc import Iterable
from typing import NamedTuple

from lieutenant_shim.model import Manifest


class Kind(NamedTuple):
    """A Kind names a type of Kubernetes object, with enough to build its URL."""

    api_version: str
    kind: str
    plural: str

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]


TENANT = Kind("syn.tools/v1alpha1", "Tenant", "tenants")
CLUSTER = Kind("syn.tools/v1alpha1", "Cluster", "clusters")
TENANT_TEMPLATE = Kind("syn.tools/v1alpha1", "TenantTemplate", "tenanttemplates")
SECRET = Kind("v1", "Secret", "secrets")

PREFIX = "lieutenant-shim.dev/"
TEMPLATE_LABEL = "lieutenant-shim.dev/template"
TEMPLATES = "lieutenant-shim.dev/templates"
OMIT = "lieutenant-shim.dev/omit"
EXTENDS = "lieutenant-shim.dev/extends"
DESCRIPTION = "lieutenant-shim.dev/description"
INPUTS = "lieutenant-shim.dev/inputs"
DEPRECATED = "lieutenant-shim.dev/deprecated"
FOR = "lieutenant-shim.dev/for"
GROUP = "lieutenant-shim.dev/group"
MEANT_FOR = "lieutenant-shim.dev/meant-for"
SOURCES = "lieutenant-shim.dev/sources"
IMPORTING = "lieutenant-shim.dev/importing"
TAKE_OVER = "lieutenant-shim.dev/take-over"
PRUNE = "lieutenant-shim.dev/prune"

TENANT_LABEL = "syn.tools/tenant"
PROTECTED = "syn.tools/protected-delete"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
INSTANCE_FACT = "lieutenant-instance"
DEFAULT_TEMPLATE = "default"

_PART = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
DNS_LABEL = re.compile(rf"(?=.{{1,63}}\Z){_PART}")
DNS_NAME = re.compile(rf"(?=.{{1,253}}\Z){_PART}(?:\.{_PART})*")
LABEL_VALUE = re.compile(r"(?=.{1,63}\Z)[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?", re.ASCII)


def name_of(manifest: Manifest) -> str:
    return str((manifest.get("metadata") or {}).get("name") or "")


def annotation(manifest: Manifest, key: str) -> str:
    return str(((manifest.get("metadata") or {}).get("annotations") or {}).get(key) or "")


def is_protected(manifest: Manifest) -> bool:
    """Return whether an object must not be deleted. The operator takes all but a few spellings of false for true."""
    value = ((manifest.get("metadata") or {}).get("annotations") or {}).get(PROTECTED)
    return value not in (None, "0", "f", "F", "false", "False", "FALSE")


def nearest(name: str, known: Iterable[str]) -> str:
    """Return the end of a message that offers the name which was most likely meant, or ''."""
    close = difflib.get_close_matches(name[:100].lower(), sorted(known), 1, 0.75)
    return f"; did you mean {close[0]}?" if close else ""


def describe(manifest: Manifest) -> str:
    """Return an object's name for a message, such as `Tenant t-acme`."""
    return f"{manifest.get('kind') or 'object'} {name_of(manifest)}".strip()
