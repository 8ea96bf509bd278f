"""This package reads manifests from files as people save them, and remembers where each value stands."""

from lieutenant_shim.yamlfiles.documents import Document
from lieutenant_shim.yamlfiles.loading import contents, expand, files, load, load_templates
from lieutenant_shim.yamlfiles.text import ManifestError

__all__ = ["Document", "ManifestError", "contents", "expand", "files", "load", "load_templates"]
