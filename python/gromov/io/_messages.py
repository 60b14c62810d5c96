"""Pieces of messages about files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


def listed(items: Iterable[object], limit: int = 8) -> str:
    names = [str(item) for item in items]
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more if names else "none"


@contextmanager
def errors_about(subject: object) -> Iterator[None]:
    """Starts the message of a ValueError with the file or the part of it that was being read."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{subject}: {error}") from None
