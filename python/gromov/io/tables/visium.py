"""The positions of Visium's spots, which Space Ranger wrote without a header before 2.0."""

import re
from dataclasses import replace

from gromov.io._table import Table, is_number, plain_word
from gromov.io.tables.kind import axis_columns

_HEADER = "barcode in_tissue array_row array_col pxl_row_in_fullres pxl_col_in_fullres"
_BARCODE = re.compile(r"[ACGT]{4,}|^s_\d+um_")
# What R and pandas call a column without a name.
_UNNAMED = re.compile(r"(v|x|column|unnamed)?\d*")


def with_visium_header(table: Table, *, is_expected: bool) -> Table:
    """If it has that layout, and no header that names its axes. Any other table stays as it is.

    Args:
        is_expected: Whether it is known to hold the places of spots. If not, it must also have
            barcodes, or spots on the slide's honeycomb, where a row and a column add up evenly.
    """
    if table.width != 6 or axis_columns(table.names):
        return table
    titles = [*map(plain_word, table.names)]
    names_tissue = "tissue" in titles[1]
    if not (names_tissue or all(map(_UNNAMED.fullmatch, titles[1:]))):
        return table
    names, flags, rows, columns = table.cells(0), *map(table.values, (1, 2, 3))
    has_layout = (
        not all(map(is_number, names))
        and {*flags} <= {0, 1}
        and all(isinstance(index, int) for index in rows + columns)
        and all(map(table.holds_numbers, (4, 5)))
    )
    if has_layout and (
        is_expected
        or names_tissue
        or all(map(_BARCODE.search, names))
        or all((r + c) % 2 == 0 for r, c in zip(rows, columns, strict=True))
    ):
        kept = table.names[:4] if names_tissue else []
        return replace(table, header=kept + _HEADER.split()[len(kept) :])
    return table
