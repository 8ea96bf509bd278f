"""This module finds manifest files and reads them. The rest of the package never touches the disk."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from lieutenant_shim.model import Manifest, names
from lieutenant_shim.yamlfiles import documents, schema, text
from lieutenant_shim.yamlfiles.documents import Document
from lieutenant_shim.yamlfiles.text import ManifestError

STDIN = "-"

_SUFFIXES = (".yaml", ".yml", ".json")
_KUSTOMIZATIONS = {"kustomization", "kustomization.yaml", "kustomization.yml"}
_NOT_OURS = (".", "#", "~")  # Hidden files, editors' files, and a mounted ConfigMap's ..data.


def files(folder: Path) -> list[Path]:
    """Return the manifest files under a folder, sorted. Links are followed, and each folder is visited once."""
    try:
        return sorted(map(Path, _walk(str(folder), set())))
    except OSError as error:
        raise ManifestError(f"cannot read it: {error.strerror}", str(error.filename or folder)) from None


def contents(folder: Path) -> dict[str, bytes]:
    """Return the bytes of a folder's manifest files. A server asks for each request, so this avoids slow pathlib."""
    found = {}
    for file in _walk(str(folder), set()):
        with open(file, "rb", buffering=0) as opened:  # noqa: PTH123
            found[file] = opened.read()
    return found


def expand(sources: Iterable[Path | str]) -> list[Path | str]:
    """Return the files that these files, folders and `-` stand for, each once."""
    found: dict[str, Path | str] = {}
    for source in sources:
        if source == STDIN:
            found[STDIN] = STDIN
        elif Path(source).name.lower() not in _KUSTOMIZATIONS:
            for file in files(Path(source)) if os.path.isdir(source) else [Path(source)]:  # noqa: PTH112
                found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def load(sources: Iterable[Path | str]) -> list[Document]:
    """Return every manifest in these files, folders and `-`, of any kind, unchecked."""
    return [document for each in texts(sources) for document in documents.read(each)]


def texts(sources: Iterable[Path | str]) -> Iterator[text.Text]:
    """Yield the text of each file that these files, folders and `-` stand for."""
    return map(_read, expand(sources))


def load_templates(folder: Path) -> list[Manifest]:
    """Return the folder's TenantTemplates, checked."""
    templates = [document for document in load(files(folder)) if document.kind == names.TENANT_TEMPLATE.kind]
    schema.check(templates)
    return [document.manifest for document in templates]


def _walk(folder: str, seen: set[tuple[int, int]]) -> Iterator[str]:
    status = os.stat(folder)  # noqa: PTH116
    if (status.st_dev, status.st_ino) in seen:
        return
    seen.add((status.st_dev, status.st_ino))
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        name = entry.name.lower()
        if name.startswith(_NOT_OURS) or name in _KUSTOMIZATIONS:
            continue
        if entry.is_dir():
            yield from _walk(entry.path, seen)
        elif name.endswith(_SUFFIXES) and entry.is_file():
            yield entry.path


def _read(file: Path | str) -> text.Text:
    if file == STDIN:
        return text.decode(sys.stdin.buffer.read(), "<stdin>")
    try:
        return text.decode(Path(file).read_bytes(), str(file))
    except OSError as error:
        raise ManifestError(f"cannot read it: {error.strerror}", str(file)) from None
