"""The atom mappings of `align`, against RDKit's maximum common substructure."""

import csv
import time
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator, rdFMCS
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import gromov
from benchmarks._measure import DATA, Rows, duration, print_table

PAIRS, SECONDS_FOR_RDKIT = 100, 2


def pairs_of(name: str, are_similar: bool) -> list[tuple[Any, Any]]:
    """Random molecules, each with another random one, or with the nearest by fingerprint."""
    with (DATA / "molecules" / f"{name}.csv").open(encoding="utf-8") as file:
        texts = [row["smiles"].strip() for row in csv.DictReader(file)]
    molecules = [Chem.MolFromSmiles(text) for text in texts if "." not in text]
    own, others = np.random.default_rng(0).permutation(len(molecules))[: 2 * PAIRS].reshape(2, -1)
    if are_similar:
        prints = [*map(rdFingerprintGenerator.GetMorganGenerator(2).GetFingerprint, molecules)]
        likeness = np.array([DataStructs.BulkTanimotoSimilarity(prints[k], prints) for k in own])
        others = np.where(likeness < 1, likeness, -1).argmax(axis=1)
    return [(molecules[i], molecules[j]) for i, j in zip(own, others, strict=True)]


def kept_bonds(a: Any, b: Any, partners: Sequence[int]) -> tuple[int, int]:
    """The bonds that keep their type and their elements: in the largest piece, and in all."""
    kept = []
    for bond in a.GetBonds():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        images = [int(partners[end]) for end in ends]
        other = b.GetBondBetweenAtoms(*images) if min(images) >= 0 else None
        if other is not None and other.GetBondType() == bond.GetBondType():
            elements = [
                [m.GetAtomWithIdx(k).GetSymbol() for k in own]
                for m, own in ((a, ends), (b, images))
            ]
            kept += [ends] * (elements[0] == elements[1])
    u, v = np.array(kept, int).reshape(-1, 2).T
    pieces = connected_components(coo_array((u + 1, (u, v)), (len(partners),) * 2))[1]
    return int(np.bincount(pieces[u]).max(initial=0)), len(kept)


def by_match(a: Any, b: Any) -> list[int]:
    partner_of = dict(gromov.match(*map(gromov.Graph.from_rdkit, (a, b)), n_jobs=1).pairs)
    return [partner_of.get(k, -1) for k in range(a.GetNumAtoms())]  # type: ignore[misc]


def rows() -> Rows:
    for name, are_similar in ((n, s) for n in ("ESOL", "BACE") for s in (True, False)):
        table = []
        for a, b in pairs_of(name.lower(), are_similar):
            start = time.process_time()
            found = gromov.align(a, b, n_jobs=1)
            middle = time.process_time()
            peer = rdFMCS.FindMCS(
                [a, b], bondCompare=rdFMCS.BondCompare.CompareOrderExact, timeout=SECONDS_FOR_RDKIT
            )
            times = middle - start, time.process_time() - middle
            ours, plain = (
                kept_bonds(a, b, found.partners.tolist()),
                kept_bonds(a, b, by_match(a, b)),
            )
            table.append([*ours, plain[0], peer.numBonds, found.scores["related"], *times])
        largest, total, matched, theirs, related, ours_time, their_time = np.transpose(table)
        yield [
            f"{name}, {'nearest' if are_similar else 'random'}",
            *(f"{np.mean(own >= theirs):.0%}" for own in (largest, matched)),
            *(f"{own.mean():.1f}" for own in (total, theirs)),
            f"{related.mean():.0%}",
            *(f"{duration(own.mean())}, {duration(own.max())}" for own in (ours_time, their_time)),
        ]


def main() -> None:
    warnings.filterwarnings("ignore", ".*look unrelated")
    header = ["pairs of molecules", "as large as RDKit's", "the same for `match`", "bonds kept"]
    print_table([*header, "RDKit's", "related", "mean and worst time", "RDKit's times"], rows())


if __name__ == "__main__":
    main()
