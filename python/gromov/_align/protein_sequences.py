"""The residues of proteins as letters, and their alignment as FASTA."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gromov._align.specimen import Specimen

Positions = NDArray[np.intp]

_NAMES = "ALA CYS ASP GLU PHE GLY HIS ILE LYS LEU MET ASN PRO GLN ARG SER THR VAL TRP TYR MSE"
AMINO_ACIDS = dict(zip(_NAMES.split(), "ACDEFGHIKLMNPQRSTVWYM", strict=True))
_LETTERS = AMINO_ACIDS | {sugar + base: base for sugar in ("", "D") for base in "ACGTU"}
_LETTERS |= {letter: letter for letter in AMINO_ACIDS.values()}
UNKNOWN = "X"


def letters(specimen: Specimen) -> list[str]:
    names = specimen.attributes.get("residue", specimen.attributes.get("label"))
    if names is None:
        return [UNKNOWN] * len(specimen)
    return [_LETTERS.get(name, UNKNOWN) for name in (names() if callable(names) else names)]


def chain_names(specimen: Specimen) -> list[str]:
    """For each residue. A Graph has them only in the names of its nodes, such as A:12."""
    if specimen.has("chain"):
        return [*map(str, specimen.values("chain"))]
    return [str(name).rpartition(":")[0] for name in specimen.graph.node_names]


def fasta(specimens: Sequence[Specimen], partners: Sequence[Positions]) -> str:
    """All in the order of the last, in which `partners` lie. Each header lists the residues in
    the order shown, since chains may have changed places, or may start elsewhere."""
    size = len(specimens[-1])
    columns = [
        dict(_columns(specimen, own, size, k))
        for k, (specimen, own) in enumerate(
            zip(specimens, [*partners, np.arange(size)], strict=True)
        )
    ]
    ordered = sorted(set().union(*columns))
    lines = []
    for specimen, own in zip(specimens, columns, strict=True):
        shown, sequence = [own[at] for at in ordered if at in own], letters(specimen)
        row = "".join(sequence[own[at]] if at in own else "-" for at in ordered)
        header = f">{'_'.join(specimen.name.split())} {','.join(_ranges(specimen, shown))}"
        lines += [" ".join(header.split()), *(row[k : k + 60] for k in range(0, len(row), 60))]
    return "\n".join([*lines, ""])


def _columns(
    specimen: Specimen, partners: Positions, size: int, owner: int
) -> Iterator[tuple[tuple[int, ...], int]]:
    """For each residue a key that sorts the columns. One without a partner has a column of its own:
    after its chain's last pair, or else before the first, or else at the end."""
    chains = chain_names(specimen)
    for _, group in groupby(range(len(chains)), chains.__getitem__):
        residues = [*group]
        anchor, side = next((int(partners[i]) for i in residues if partners[i] >= 0), size), -1
        for i in residues:
            if partners[i] >= 0:
                anchor, side = int(partners[i]), 1
            yield ((anchor, 0) if partners[i] >= 0 else (anchor, side, owner, i)), i


def _ranges(specimen: Specimen, shown: Sequence[int]) -> Iterator[str]:
    names, chains = specimen.graph.node_names, chain_names(specimen)
    for _, group in groupby(enumerate(shown), lambda each: (each[1] - each[0], chains[each[1]])):
        run = [names[i] for _, i in group]
        yield f"{run[0]}-{str(run[-1]).rpartition(':')[2]}"
