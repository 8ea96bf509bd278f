"""These models describe the custom resources. The objects themselves travel as plain manifests.

Validation, CRDs, merge rules and the data that templates see all derive from the models, so a
field is declared once.
"""

from typing import Any

Manifest = dict[str, Any]
