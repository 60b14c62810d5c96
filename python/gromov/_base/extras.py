"""Optional packages, which are imported on first use."""

import importlib
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{module.partition('.')[0]} is needed for this; get it with "
            f"pip install 'gromov[{extra}]'",
            name=error.name,
        ) from None
