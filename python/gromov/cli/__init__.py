"""The `gromov` command."""

from gromov.cli._main import main

__all__ = ["main"]
