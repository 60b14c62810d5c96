"""Which column of a table of spots tells its slides apart. Each slide has its own coordinates."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

_OF_SLIDES = re.compile(
    r"(tissue|brain|spatial|visium|orig|bio)?"
    r"(library|sample|slide|batch|image|img|roi|puck|capturearea|specimen|replicate|dataset|donor"
    r"|patient|subject|animal|mouse|(?P<layer>slice|section))"
    r"(s|ids?|names?|key|label|index|idx|number|num|no|nr)?|origident"
)


def slides_among(
    columns: Mapping[str, Callable[[], list[Any]]],
    dimensions: int,
    libraries: Collection[str] = (),
) -> tuple[list[str], dict[str, list[int]]]:
    """The columns that divide the spots, and the rows of each slide by its name. Empty for one.

    Args:
        dimensions: Of the coordinates. In three, sections are parts of one piece of tissue, and in
            more the coordinates are an embedding, which all samples share.
        libraries: The names of the slides, where the file lists them.
    """
    found: dict[str, list[str]] = {}
    for name, values_of in columns.items() if dimensions <= 3 else ():
        title = _OF_SLIDES.fullmatch(re.sub(r"[\W_]", "", name.lower()))
        is_titled = title is not None and not (title["layer"] and dimensions == 3)
        if is_titled or len(libraries) > 1:
            values = ["NA" if value is None else str(value) for value in values_of()]
            if 1 < len({*values}) <= (len(values) + 1) // 2 and (
                is_titled or {*values} <= {*libraries}
            ):
                found[name] = values
    dividing: list[str] = []
    slides: dict[str, list[int]] = {}
    for name in sorted(found, key=lambda name: -len({*found[name]})):
        finer: dict[str, list[int]] = {}
        for row, key in enumerate(zip(*(found[each] for each in [*dividing, name]), strict=True)):
            finer.setdefault("_".join(key), []).append(row)
        if len(finer) > len(slides):
            dividing, slides = [*dividing, name], finer
    return dividing, slides
