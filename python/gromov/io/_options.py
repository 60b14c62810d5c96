"""The options of `read`, as the readers get them."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

StrPath = str | PathLike[str]


@dataclass(frozen=True)
class Options:
    """See `read`. None leaves the choice to the file."""

    format: str | None = None
    header: bool | None = None
    directed: bool | None = None
    labels: Sequence[str] | None = None
    features: Sequence[str] | None = None
    weights: str | None = None
    length: str | None = None
    structure: str | None = None
    unreachable: float | None = None
    target: str | None = None
