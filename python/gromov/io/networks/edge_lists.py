"""Lines such as "0 1 {'weight': 3}", as NetworkX writes them.

NetworkX itself cuts a name at "#", and cannot read back tuples as names or NumPy's numbers.
"""

import ast
import re
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io._table import value_of
from gromov.io._table_text import as_written, with_tuples_joined
from gromov.io.networks.record import Edge, network_record


def is_networkx_edge_list(text: str) -> bool:
    return re.search(r"\s\{.*\}(\s*#.*)*+\s*\Z", text[-4096:]) is not None


def networkx_edge_list(text: str, options: Options) -> Record:
    edges: list[Edge] = []
    attributes_of = lru_cache(maxsize=2**10)(_attributes)
    for number, line in enumerate(text.split("\n"), 1):
        names, brace, rest = line.strip().partition("{")
        # "#rain bob {}" is an edge.
        if not line.strip() or (names.startswith("#") and (not brace or re.match(r"#+\s", names))):
            continue
        names = with_tuples_joined(names if brace else re.sub(r"\s#.*", "", names)).strip()
        ends = names.split() if len(names.split()) == 2 else names.split("\t")
        if len(ends) != 2:
            raise ValueError(
                f"line {number} does not start with two names; if names hold spaces, separate them "
                "by a tab"
            )
        if (attributes := attributes_of(brace + rest or "{}")) is None:
            raise ValueError(f"line {number}: {brace + rest} is not a dictionary of plain values")
        source, target = (value_of(as_written(end.strip())) for end in ends)
        edges.append((source, target, attributes))
    nodes: dict[Hashable, Any] = {end: {} for edge in edges for end in edge[:2]}
    record = network_record(nodes, edges, None)
    record.notes.append("edges as NetworkX lists them")
    record.infer_direction(options)
    return record


def _attributes(text: str) -> dict[str, Any] | None:
    try:  # NumPy prints a number as np.float64(1.5).
        value = ast.literal_eval(re.sub(r"(?<=: )np\.\w+\(([^()]*)\)", r"\1", text))
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
