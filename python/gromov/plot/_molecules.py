"""The picture of aligned molecules, which RDKit draws."""

import io
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gromov._base.extras import import_extra
from gromov.plot._alignment import _colours_of_values
from gromov.plot._style import literal, matplotlib

_MOST_STRUCTURES, _PANEL_INCHES, _PIXELS = 9, 5.5, (1100, 880)
_COMMON = (0.7, 0.87, 1.0)


class Structure(NamedTuple):
    """
    Attributes:
        atoms: For each node, its atom in the molecule.
        numbers: For each node, one that its partners have too, or 0.
        values: For each node, what to colour it by.
    """

    name: str
    molecule: Any
    atoms: Sequence[int]
    numbers: NDArray[np.intp]
    values: NDArray[Any] | None

    @property
    def number_of(self) -> dict[int, int]:
        """By atom, for those with a partner."""
        return {a: n for a, n in zip(self.atoms, self.numbers.tolist(), strict=True) if n}


def draw_structures(figure: Any, structures: Sequence[Structure], attribute: str | None) -> None:
    """Each is turned so that its atoms lie where their partners in the next do."""
    shown = structures[-_MOST_STRUCTURES:]
    columns = min(len(shown), 3)
    rows = math.ceil(len(shown) / columns)
    figure.set_size_inches(_PANEL_INCHES * columns, 0.8 * _PANEL_INCHES * rows + 0.7)
    axes = [figure.add_subplot(rows, columns, k + 1) for k in range(len(shown))]
    meaning = "Partners have the same number, and the common part is marked"
    colours = [np.tile(_COMMON, (len(each.atoms), 1)) for each in shown]
    if attribute is not None:
        meaning = f"Colours show {literal(attribute)} of {literal(shown[-1].name)}"
        colours = _colours_of_values([np.asarray(each.values) for each in shown], axes[-1])
    left_out = f"; the last {len(shown)} of {len(structures)} are drawn"
    figure.suptitle(meaning + left_out * (len(shown) < len(structures)))
    places: dict[int, Any] = {}
    for ax, structure, own in reversed([*zip(axes, shown, colours, strict=True)]):
        molecule = _labelled(structure)
        places = _lay_out(molecule, places)
        colour_of = dict(zip(structure.numbers.tolist(), own[:, :3].tolist(), strict=True))
        ax.imshow(_image(molecule, colour_of))
        matched = np.count_nonzero(structure.numbers)
        ax.set_title(f"{literal(structure.name)} ({matched} of {len(structure.atoms)} atoms)")
        ax.set_axis_off()


def _labelled(structure: Structure) -> Any:
    """Without the hydrogens that are no nodes."""
    chem = import_extra("rdkit.Chem", "molecules")
    molecule, number_of = chem.Mol(structure.molecule), structure.number_of
    if molecule.GetNumConformers() and molecule.GetConformer().Is3D():
        chem.AssignStereochemistryFrom3D(molecule)
    for atom in molecule.GetAtoms():
        atom.SetAtomMapNum(0)
        if atom.GetIdx() in number_of:
            atom.SetProp("atomNote", str(number_of[atom.GetIdx()]))
    has_hydrogens = sum(molecule.GetAtomWithIdx(k).GetAtomicNum() == 1 for k in structure.atoms)
    return molecule if has_hydrogens else chem.RemoveHs(molecule, sanitize=False)


def _numbered(molecule: Any) -> dict[int, int]:
    atoms = [atom for atom in molecule.GetAtoms() if atom.HasProp("atomNote")]
    return {atom.GetIdx(): int(atom.GetProp("atomNote")) for atom in atoms}


def _lay_out(molecule: Any, wanted: dict[int, Any]) -> dict[int, Any]:
    """Gives it flat coordinates, near those wanted for the numbers, and returns its own."""
    import_extra("rdkit.Chem.rdDepictor", "molecules").Compute2DCoords(molecule)
    conformer, numbered = molecule.GetConformer(), _numbered(molecule)
    points = conformer.GetPositions()[:, :2]
    if shared := [atom for atom, number in numbered.items() if number in wanted]:
        targets = np.array([wanted[numbered[atom]] for atom in shared])
        points -= points[shared].mean(axis=0)
        left, _, right = np.linalg.svd(points[shared].T @ targets)
        points = points @ left @ right  # The wedges are drawn afterwards, so it may be turned over.
    for atom, point in enumerate(points.tolist()):
        conformer.SetAtomPosition(atom, [*point, 0])
    return {number: points[atom] for atom, number in numbered.items()}


def _image(molecule: Any, colour_of: dict[int, Any]) -> Any:
    drawing, numbered = (
        import_extra("rdkit.Chem.Draw.rdMolDraw2D", "molecules"),
        _numbered(molecule),
    )
    canvas = drawing.MolDraw2DCairo(*_PIXELS)
    canvas.drawOptions().annotationFontScale = 0.65
    canvas.drawOptions().fixedBondLength = 110
    colours = {atom: (*colour_of[number],) for atom, number in numbered.items()}
    canvas.DrawMolecule(
        molecule, highlightAtoms=[*numbered], highlightAtomColors=colours, highlightBonds=[]
    )
    canvas.FinishDrawing()
    return matplotlib("image").imread(io.BytesIO(canvas.GetDrawingText()))
