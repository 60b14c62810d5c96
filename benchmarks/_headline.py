"""The README's table: the default effort beside "fast", against the strongest baseline.

It measures nothing. Its figures come from the tables that the other benchmarks wrote into docs/.
"""

import re

from benchmarks._measure import ROOT, TABLE, Rows, seconds_in, speed_columns

START, END = "<!-- headline -->", "<!-- /headline -->"
HEADER = (
    "| work | input | baseline | default: speed-up | cost ratio "
    '| `"fast"`: speed-up | cost ratio |\n| --- | --- | --- | --- | --- | --- | --- |'
)
EFFORTS = ("balanced", "fast")


def row_of(page: str, column: str, *first_cells: str) -> dict[str, str]:
    """The one row that starts with these cells, in the page's tables that have this column."""
    found = []
    for table in TABLE.finditer((ROOT / "docs" / f"benchmarks-{page}.md").read_text("utf-8")):
        lines = [line for line in table[0].splitlines() if line.startswith("|")]
        header, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in lines)
        found += [
            dict(zip(header, row, strict=True))
            for row in rows
            if column in header and tuple(row[: len(first_cells)]) == first_cells
        ]
    [row] = found
    return row


def against(baseline: str, name: str) -> list[str]:
    cells = [baseline]
    for effort in EFFORTS:
        row = row_of("speed", f"{baseline}, a pair", name, effort)
        cost = row[f"mean cost / {baseline}'s"]
        cells += [row["speed-up"], f"{float(cost):.2f}"]
    return cells


def barycenter_against(baseline: str) -> list[str]:
    theirs, cells = row_of("quality", "MUTAG", baseline), [baseline]
    for effort in EFFORTS:
        ours = row_of("quality", "MUTAG", f"gromov, {effort}")
        speed_up = speed_columns(seconds_in(theirs["time"]), seconds_in(ours["time"]))[-1]
        cells += [
            ours["speed-up"] if baseline == "POT" else speed_up,
            f"{float(ours['objective']) / float(theirs['objective']):.2f}",
        ]
    return cells


def sliced() -> list[str]:
    """POT takes many times as long as the NumPy loop. There is no effort to choose."""
    row = row_of("large", "POT", "1,000,000")
    speed_up = speed_columns(seconds_in(row["NumPy"]), seconds_in(row["sliced W (ratio)"]))[-1]
    return ["a NumPy loop", speed_up, f"{1 + float(row['W cost, relative error']):.2f}", "", ""]


def rows() -> Rows:
    for name, kind in (("MUTAG", "molecules"), ("NCI1", "molecules"), ("PROTEINS", "graphs")):
        yield ["FGW matrix", f"60 {name} {kind}", *against("POT", name)]
    yield ["GW matrix", "30 neurons of 100 points", *against("CAJAL", "neurons")]
    clouds = against("CAJAL", "1,000 Gaussian points")
    yield ["GW, one pair", "independent Gaussian clouds of 1,000 points", *clouds]
    for baseline in ("POT", "POT, `warmstartT=True`"):
        yield ["FGW barycenter", "50 MUTAG molecules", *barycenter_against(baseline)]
    yield ["sliced Wasserstein", "Gaussian clouds of 1,000,000 points", *sliced()]


def renewed_readme() -> str:
    table = "\n".join([HEADER, *(f"| {' | '.join(row)} |" for row in rows())])
    readme = (ROOT / "README.md").read_text("utf-8")
    return re.sub(f"(?s){START}.*{END}", f"{START}\n\n{table}\n\n{END}", readme)
