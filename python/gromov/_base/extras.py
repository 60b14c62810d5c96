"""Optional packages, which are imported on first use."""

import importlib
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        if (error.name or package).partition(".")[0] != package:
            raise  # The package is there, and the error names what it lacks.
        raise ModuleNotFoundError(
            f"{package} is needed for this (gromov's extra {extra!r}); get it with "
            f"pip install {package}",
            name=error.name,
        ) from None
