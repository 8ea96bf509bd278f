"""This module finds offline what the Kubernetes API server would refuse in a manifest."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from lieutenant_shim.model import Manifest, names
from lieutenant_shim.model.problems import Problem

MAX_ANNOTATION_BYTES = 256 * 1024


def problems(model: type[BaseModel], manifest: Manifest) -> list[Problem]:
    """Return what is wrong with a manifest. As in Kubernetes, unknown fields pass and null counts as absent."""
    manifest = without_nulls(manifest)
    try:
        model.model_validate(manifest)
    except ValidationError as error:
        return explain(error)
    return list(_metadata_problems(manifest.get("metadata", {})))


def explain(error: ValidationError) -> list[Problem]:
    """Return pydantic's findings without its class names, and without the values, which may be secret."""
    objects = ("model_type", "dict_type")
    return [
        Problem(
            found["loc"],
            "should be an object"
            if found["type"] in objects
            else found["msg"].removeprefix("Value error, ").removeprefix("Input "),
        )
        for found in error.errors()
    ]


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def is_key(section: str, key: str) -> bool:
    """Return whether Kubernetes takes this key among an object's "labels" or "annotations"."""
    # Kubernetes lowers an annotation's key before it checks it, but not a label's.
    prefix, slash, name = (key.lower() if section == "annotations" else key).rpartition("/")
    return bool(names.LABEL_VALUE.fullmatch(name) and (not slash or names.DNS_NAME.fullmatch(prefix)))


def _metadata_problems(metadata: Manifest) -> Iterator[Problem]:
    if not names.DNS_NAME.fullmatch(metadata.get("name", "")):
        yield Problem(("metadata", "name"), "should be lower-case letters, digits, '-' and '.'")
    labels, annotations = metadata.get("labels", {}), metadata.get("annotations", {})
    for section, key in [("labels", key) for key in labels] + [("annotations", key) for key in annotations]:
        if not is_key(section, key):
            yield Problem(("metadata", section, key), "should have a key such as owner or example.com/owner")
    for key, value in labels.items():
        if value and not names.LABEL_VALUE.fullmatch(value):
            yield Problem(("metadata", "labels", key), "should be at most 63 letters, digits, '-', '_' and '.'")
    if sum(len(f"{key}{value}".encode()) for key, value in annotations.items()) > MAX_ANNOTATION_BYTES:
        yield Problem(("metadata", "annotations"), "should be at most 256 KiB in all")
