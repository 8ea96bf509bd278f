"""This module writes TenantTemplates to the embedded store, where a template is a file."""

import os
from pathlib import Path

from lieutenant_shim import errors, yamlfiles
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.yamlfiles import schema, writing


def add(folder: Path | None, template: Manifest, *, dry_run: bool) -> Manifest:
    """Write a new template to a file of its name, unless there is such a file."""
    name = names.name_of(template)
    if not names.DNS_NAME.fullmatch(name):
        raise errors.Invalid(f"{name[:80]!r} cannot be the name of a template")
    path = _own(folder) / f"{name}.yaml"
    if os.path.lexists(path):
        raise errors.Invalid(f"{path} exists, and holds something else")
    return template if dry_run else _write(path, template)


def replace(folder: Path | None, template: Manifest, *, dry_run: bool) -> Manifest:
    """Write a template over the file that holds it, unless that holds something else too."""
    name, documents = names.name_of(template), yamlfiles.load([_own(folder)])
    files = {each.file for each in documents if (each.kind, schema.name_of(each)) == (template["kind"], name)}
    if sum(each.file in files for each in documents) != 1:
        raise errors.Invalid(f"it has no file to itself, so edit it by hand in {', '.join(sorted(files))}")
    template = {key: template[key] for key in ("apiVersion", "kind", "metadata", "spec") if key in template}
    return template if dry_run else _write(Path(files.pop()).resolve(), template)


def _own(folder: Path | None) -> Path:
    if folder is None:
        raise errors.NotSupported("the shipped library cannot be changed: name a folder with --templates")
    return folder


def _write(path: Path, template: Manifest) -> Manifest:
    """Write the file so that a server which reads the folder never sees half of it."""
    hidden = path.with_name(f".{path.name}")
    try:
        hidden.write_text(writing.dump(template, {}), encoding="utf-8")
        hidden.replace(path)
    except OSError as error:
        raise errors.Unavailable(f"cannot write {path}: {error.strerror}") from error
    return template
