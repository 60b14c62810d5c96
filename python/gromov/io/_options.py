"""The options of `read`, as the readers get them."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

from gromov.io._members import Member

StrPath = str | PathLike[str]


@dataclass(frozen=True)
class Options:
    """See `read`. None leaves the choice to the file."""

    format: str | None = None
    header: bool | None = None
    coordinates: Sequence[str] | None = None
    directed: bool | None = None
    labels: Sequence[str] | None = None
    features: Sequence[str] | None = None
    edge_labels: Sequence[str] | None = None
    edge_features: Sequence[str] | None = None
    weights: str | None = None
    length: str | None = None
    structure: str | None = None
    unreachable: float | None = None
    target: str | None = None
    preset: str | None = None
    reserved: Sequence[str] | None = None
    """Node attributes that the caller will take from the record, and so are no coordinates."""
    chains: Sequence[str] | None = None
    """The chains of a protein that are kept."""
    needs_no_places: bool | None = None
    """Whether cells without coordinates are kept, as their measurements alone."""
    keeps_molecules: bool | None = None
    """Whether a molecule's record keeps RDKit's as its origin, which takes much memory."""
    companion: Member | None = None
    """The table of nodes, or of coordinates, that goes with the file being read."""

    def uses_for_edges(self, attribute: str) -> bool:
        names = (self.length or "", *(self.edge_labels or ()), *(self.edge_features or ()))
        return attribute.casefold() in map(str.casefold, names)

    def uses(self, attribute: str) -> bool:
        """Whether an option names this attribute of nodes or edges."""
        lists = (
            self.coordinates,
            self.labels,
            self.features,
            self.edge_labels,
            self.edge_features,
            self.reserved,
            [self.weights, self.length],
        )
        return any(
            name and name.casefold() == attribute.casefold() for of in lists for name in of or ()
        )
