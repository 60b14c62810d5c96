"""The measurements that several specimens have in common."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gromov._align.recipe import note
from gromov._align.specimen import Specimen
from gromov._base import measurements
from gromov._base.measurements import Measurements
from gromov._graph.columns import spelled_alike
from gromov.io._messages import counted, errors_about, listed


def common_genes(tables: Sequence[Measurements]) -> list[Measurements]:
    """With the columns that all have, in one order. They stay sparse."""
    if not all(table.columns for table in tables):
        return list(tables)
    spellings = spelled_alike([table.columns for table in tables])
    if spellings != [table.columns for table in tables]:
        note("paired names of features that differ only in letter case")
    tables = [replace(t, columns=names) for t, names in zip(tables, spellings, strict=True)]
    genes = sorted(set(tables[0].columns).intersection(*(table.columns for table in tables)))
    if not genes:
        starts = " and ".join(f"[{listed(table.columns[:3])}]" for table in tables[:2])
        raise ValueError(
            f"the inputs have no gene in common: their names start with {starts}; to compare "
            "structure alone, give alpha=1 (--alpha 1)"
        )
    own = " to ".join(map(str, sorted({f(len(t.columns) for t in tables) for f in (min, max)})))
    note(f"comparing the {counted(len(genes), 'feature')} in common, of {own} in each input")
    return [table.only(genes) for table in tables]


def with_common_genes(specimens: Sequence[Specimen]) -> list[Specimen]:
    """With those as the features of their graphs, or the most variable if all are too many."""
    tables = [each.measurements for each in specimens if each.measurements is not None]
    if len(tables) == len(specimens):
        tables = common_genes(tables)
        genes, most = tables[0].columns, measurements.MAX_DENSE_VALUES // max(map(len, specimens))
        if len(genes) > most > 0 and all(table.columns for table in tables):
            variances = sum(table.variances() for table in tables)
            kept = [genes[k] for k in np.sort(np.argsort(-variances, kind="stable")[:most])]
            tables = [table.only(kept) for table in tables]
            note(
                f"comparing the {most} most variable of the {len(genes)} features in common, to "
                f"keep within {measurements.MAX_DENSE_VALUES:,} values; --features names others"
            )
    left = iter(tables)
    return [each if each.measurements is None else _with(each, next(left)) for each in specimens]


def _with(specimen: Specimen, genes: Measurements) -> Specimen:
    with errors_about(specimen.name):
        return replace(specimen, graph=specimen.graph._replace(features=genes.within_the_limit()))
