"""This module writes a table as CSV that spreadsheets open correctly, and in which nobody's text becomes a formula."""

import csv
import io
import re

from lieutenant_shim.fleet import columns, comparing
from lieutenant_shim.fleet.table import Table

MEDIA_TYPE = "text/csv; charset=utf-8"

# A spreadsheet that expects another separator starts a new cell after a semicolon, a tab or a line break.
# In East Asian locales it also takes the full-width forms of these four signs.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \"]*[-+=@\uff0d\uff0b\uff1d\uff20])|^(?=[\t\r])")


def encode(table: Table) -> bytes:
    """Return the rows under a heading. It starts with a byte order mark, without which Excel misreads UTF-8."""
    written = io.StringIO()
    writer = csv.writer(written)
    writer.writerow(map(_cell, table.columns))
    writer.writerows([_cell(columns.text(row.get(name, ""))) for name in table.columns] for row in table.rows)
    return written.getvalue().encode("utf-8-sig")


def _cell(text: str) -> str:
    return text if comparing.as_number(text) else _FORMULA.sub("'", text)
