"""This package is Go's text/template, for untrusted templates over plain data. It gives Go's result or refuses.

A source goes through `lexer` and `parser` to `nodes`, which `compiler` turns into closures for `runtime`
and `checker` reads without running. Data is described by `schema` and seen through `values`.
"""

from lieutenant_shim.gotemplate.errors import (
    Error,
    ExecError,
    LimitError,
    MissingKey,
    ParseError,
    Unsupported,
)
from lieutenant_shim.gotemplate.limits import Budget
from lieutenant_shim.gotemplate.regex import regex_fullmatch, regex_replace
from lieutenant_shim.gotemplate.template import Hole, Rendered, Template, parse

__all__ = [
    "Budget",
    "Error",
    "ExecError",
    "Hole",
    "LimitError",
    "MissingKey",
    "ParseError",
    "Rendered",
    "Template",
    "Unsupported",
    "parse",
    "regex_fullmatch",
    "regex_replace",
]
