"""The template folder is parsed again only when a file in it has changed.

What is raised here reaches the API's callers, so it names a file from within the folder. The log has the whole path.
"""

import logging
from pathlib import Path

from lieutenant_shim import errors, yamlfiles
from lieutenant_shim.model import Manifest, names
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.templating import library
from lieutenant_shim.yamlfiles import schema

log = logging.getLogger(__name__)


class TemplateFolder:
    def __init__(self, folder: Path) -> None:
        """Refuse a folder with any fault, while whoever starts the process is there to see it."""
        self._folder = folder
        if not folder.is_dir():
            raise errors.Unavailable(f"the template folder {folder} is gone")
        try:
            self._last = (yamlfiles.contents(folder), yamlfiles.load_templates(folder))
        except OSError as error:
            raise errors.Unavailable(f"cannot read the templates: {error}") from error
        except yamlfiles.ManifestError as error:
            raise errors.TemplateError(str(error)) from error

    def read(self) -> list[Manifest]:
        """Return the folder's templates.

        A faulty one whose name is known comes as a stand-in, which fails only those who use it.
        """
        if not self._folder.is_dir():
            log.error("the template folder %s is gone", self._folder)
            raise errors.Unavailable("the template folder is gone")
        try:
            # Contents, since two quick edits can leave a file's size and time the same.
            contents, last = yamlfiles.contents(self._folder), self._last
            if contents != last[0]:
                last = self._last = (contents, self._load())
        except OSError as error:
            log.error("cannot read the templates: %s", error)
            raise errors.Unavailable(f"cannot read the templates: {error.strerror}") from error
        except yamlfiles.ManifestError as error:
            raise errors.TemplateError(self._report(error)) from error
        return last[1]

    def _load(self) -> list[Manifest]:
        documents = yamlfiles.load(yamlfiles.files(self._folder))
        templates: dict[str, Manifest] = {}
        for document in (each for each in documents if each.kind == names.TENANT_TEMPLATE.kind):
            name = schema.name_of(document)
            try:
                schema.check([document])
                if name in templates:
                    raise document.error(Problem(("metadata", "name"), f"there are two templates called {name}"))
                templates[name] = document.manifest
            except yamlfiles.ManifestError as error:
                if not name:
                    raise
                kind = {"apiVersion": names.TENANT_TEMPLATE.api_version, "kind": names.TENANT_TEMPLATE.kind}
                templates[name] = kind | {"metadata": {"name": name}, library.UNREADABLE: self._report(error)}
        return list(templates.values())

    def _report(self, error: yamlfiles.ManifestError) -> str:
        log.error("%s", error)
        return f"{Path(error.file).relative_to(self._folder)}:{error.line}:{error.column}: {error.reason}"
