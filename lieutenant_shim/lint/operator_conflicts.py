"""This module finds what is valid, but goes wrong beside the Lieutenant Operator."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lieutenant_shim import errors
from lieutenant_shim.lint.findings import in_string
from lieutenant_shim.lint.parents import EXTENDS
from lieutenant_shim.model import Manifest, names, paths
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import layers, leaves, rendering, repositories
from lieutenant_shim.templating.layers import CLUSTER_TEMPLATE
from lieutenant_shim.templating.library import Library, named_by, parents

_SPEC = ("spec",)
_FILES = ("spec", "gitRepoTemplate", "templateFiles")


def check(manifest: Manifest, library: Library) -> Iterator[Problem]:
    is_template = manifest["kind"] == names.TENANT_TEMPLATE.kind
    if is_template and names.name_of(manifest) == names.DEFAULT_TEMPLATE:
        yield from _in_default(manifest)
    if not is_template and paths.get(manifest, "metadata", "uid"):
        return  # It came from Kubernetes, where the operator itself writes URLs and files.

    chain = _chain(library, [names.name_of(manifest)] if is_template else named_by(manifest))
    if manifest["kind"] == names.CLUSTER.kind:
        return
    for path in (_SPEC, CLUSTER_TEMPLATE):
        yield from _url(manifest, path, [paths.get(layer, *path) for layer in (*chain, *_defaults(library))])
    if paths.get(manifest, *_FILES):
        reason = (
            "the operator deletes these files from a tenant's repository, as it did not list them itself; "
            "commit them with Git, or use compilePipeline.pipelineFiles"
        )
        yield Problem.warning("tenant-files", reason, _FILES)


def _in_default(manifest: Manifest) -> Iterator[Problem]:
    spec = manifest.get("spec")
    if parents(manifest):
        reason = "the operator merges default without its parents; move their fields into default"
        yield Problem.warning("default-extends", reason, EXTENDS)
    for path in _true_fields(spec, _SPEC):
        reason = "no tenant can turn off a true in default; move it to a template that tenants name"
        yield Problem.warning("default-true", reason, path)
    for field, text in rendering.strings(spec, leaves.TENANT_SPEC, _SPEC):
        if layers.is_rendered(field):
            reason = (
                "the operator copies this unrendered into tenants applied with kubectl; "
                "set the field in their manifests, or pass them through render"
            )
            yield in_string("note", "default-templated", field, reason, text, text.index("{{"))


def _true_fields(value: Any, path: paths.Path) -> Iterator[paths.Path]:
    """Yield the fields that are true, but for those in a list or a deploy key, which a tenant can replace whole."""
    if value is True:
        yield path
    elif isinstance(value, dict) and not path[-1].endswith("eployKeys"):
        for key, item in value.items():
            yield from _true_fields(item, (*path, key))


def _url(manifest: Manifest, path: paths.Path, below: list[Any]) -> Iterator[Problem]:
    spec = paths.get(manifest, *path)
    repo_type = repositories.repo_type([spec, *below])
    if not paths.get(spec, "gitRepoURL") or repo_type == "unmanaged":
        return
    if manifest["kind"] == names.TENANT.kind and path == _SPEC and repo_type:
        return  # The URL says where the managed repository is.
    reason = (
        "the operator takes this repository for managed and overwrites the URL; set gitRepoTemplate.repoType: unmanaged"
    )
    yield Problem.warning("url-overwritten", reason, (*path, "gitRepoURL"))


def _chain(library: Library, named: list[str]) -> list[Manifest]:
    with suppress(errors.TemplateError):
        return library.chain(named)
    return []


def _defaults(library: Library) -> list[Manifest]:
    with suppress(errors.TemplateError):
        return library.defaults()
    return []
