"""This module finds where `kubectl apply -k` would see other templates than the embedded store and `render` do."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import yaml

from lieutenant_shim.lint.findings import Finding, found
from lieutenant_shim.model import names, paths, resources, template_tests
from lieutenant_shim.yamlfiles import Document

_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")


def check(documents: Sequence[Document], folders: Sequence[Path]) -> Iterator[Finding]:
    """Check each file against the nearest kustomization above it, within the folders that were given."""
    listed_by = cache(_listed)
    for document in documents:
        file = Path(document.file)
        above = [folder for folder in file.parents if any(map(folder.is_relative_to, folders))]
        candidates = (folder / name for folder in above for name in _NAMES)
        if not (kustomization := next(filter(os.path.isfile, candidates), None)):
            continue
        if (listed := listed_by(kustomization)) is None:
            continue
        is_listed = os.path.realpath(file) in listed
        if document.kind == template_tests.KIND and is_listed:
            reason = f"{kustomization} lists this file, but Kubernetes knows no TemplateTest; keep it in another"
            yield found(document, "warning", "kustomization", (), reason)
        elif document.kind in (names.TENANT_TEMPLATE.kind, resources.TEMPLATE.kind) and not is_listed:
            entry = file.relative_to(kustomization.parent).as_posix()
            reason = f"kubectl apply -k leaves this out; add {entry} to the resources in {kustomization}"
            yield found(document, "warning", "kustomization", (), reason)


def _listed(kustomization: Path) -> set[str] | None:
    """Return the files that a kustomization names, as resources or as patches.

    None if it cannot be read, which kustomize will tell.
    """
    try:
        content = yaml.safe_load(kustomization.read_bytes())
        entries = [*(paths.get(content, "resources") or ()), *(paths.get(content, "patchesStrategicMerge") or ())]
        entries += [paths.get(patch, "path") for patch in paths.get(content, "patches") or ()]
        return {os.path.realpath(kustomization.parent / entry) for entry in entries if isinstance(entry, str)}
    except (OSError, yaml.YAMLError, RecursionError, TypeError, ValueError):
        return None
