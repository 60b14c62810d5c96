"""The models of a macromolecule as Records, with a point for each residue."""

from collections.abc import Iterator, Sequence

import numpy as np

from gromov.io._messages import counted, listed
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.structures.residues import Atom, Backbone, Residue, polymer


def model_records(models: Sequence[Sequence[Residue]], options: Options) -> Iterator[Record]:
    if not models:
        raise ValueError("it has no atoms")
    for model in models:
        record = _record(model, options.chains)
        if len(models) > 1:
            record.notes.append("a graph for each model")
            record.is_model = True
        yield record


def _record(model: Sequence[Residue], chains: Sequence[str] | None) -> Record:
    backbones = polymer(model)
    chain_of = _chain_names(model, backbones)
    if chains is not None:
        model = _chosen(chain_of, chains)
    centres: dict[str, tuple[Residue, Atom]] = {}
    incomplete, alternates = [], set()
    for residue in filter(backbones.__contains__, model):
        if residue.number is None:
            raise ValueError(f"a residue {residue.name} has no number")
        name = f"{chain_of[residue]}:{residue.number}{residue.insertion}".lstrip(":")
        if not (atoms := residue.atoms.get(backbones[residue].centre)):
            incomplete.append(name)
        for atom in atoms or ():
            if name in centres:
                if atom.location == centres[name][1].location:
                    raise ValueError(
                        f"two residues are numbered {name}; give each chain an id or a segment of "
                        "its own, or each frame a MODEL"
                    )
                alternates.add(name)
            if name not in centres or atom.occupancy > centres[name][1].occupancy:
                centres[name] = residue, atom
    others = dict.fromkeys(residue.name for residue in model if residue not in backbones)
    if not centres:
        rest = f", only {listed(others, 5)}" if others else ""
        raise ValueError(f"it has no residues with an atom CA or C4'{rest}")
    residues = [residue for residue, _ in centres.values()]
    shown = dict.fromkeys(chain_of[residue] or "without a name" for residue in residues)
    notes = [f"a point for each residue of chain{'s' * (len(shown) > 1)} {listed(shown)}"]
    if alternates:
        notes.append(f"the likeliest location of {counted(len(alternates), 'residue')}")
    if others:
        notes.append(f"left out {listed(others, 5)}")
    lacking = [name for name in incomplete if name not in centres]
    return Record(
        len(centres),
        points=np.array([atom.position for _, atom in centres.values()]),
        node_names=list(centres),
        node_attributes={
            "residue": [residue.label for residue in residues],
            "chain": [chain_of[residue] for residue in residues],
            "number": [residue.number for residue in residues],
            "b_factor": [atom.b_factor for _, atom in centres.values()],
        },
        defaults=Options(labels=["residue"]),
        notes=notes,
        doubts=[f"left out {listed(lacking, 5)}, for lack of a central atom"] if lacking else [],
    )


def _chain_names(
    model: Sequence[Residue], backbones: dict[Residue, Backbone]
) -> dict[Residue, str]:
    """A segment counts only where numbers repeat without it, as its columns often hold notes."""
    segment_of: dict[tuple[str, int | None, str], str] = {}
    divided = {
        each.chain
        for each, backbone in backbones.items()
        if backbone.centre in each.atoms
        and segment_of.setdefault((each.chain, each.number, each.insertion), each.segment)
        != each.segment
    }
    return {
        each: f"{each.chain}/{each.segment}".strip("/") if each.chain in divided else each.chain
        for each in model
    }


def _chosen(chain_of: dict[Residue, str], chains: Sequence[str]) -> list[Residue]:
    """By the name of the chain, or by its id or its segment alone."""
    known = {name for each, own in chain_of.items() for name in (own, each.chain, each.segment)}
    for name in (name for name in chains if name not in known):
        shown = listed(each or "one without a name" for each in dict.fromkeys(chain_of.values()))
        raise ValueError(f"it has no chain {name!r}, only {shown}")
    return [
        each
        for each, own in chain_of.items()
        if own in chains or each.chain in chains or (each.segment and each.segment in chains)
    ]
