"""These files stand at the top of the repository and travel inside the wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

OPENAPI = _ROOT / "openapi.yaml"
DEPLOY = _ROOT / "deploy"
TEMPLATES = _ROOT / "templates"
