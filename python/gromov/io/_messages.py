"""Pieces of messages about files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


def listed(items: Iterable[object], limit: int = 8) -> str:
    names = [str(item) for item in items]
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more if names else "none"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def without_controls(text: str) -> str:
    """Spells out the characters that would act on a terminal, or that XML cannot hold."""
    controls = "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
    return re.sub(controls, lambda control: ascii(control[0])[1:-1], text)


@contextmanager
def errors_about(subject: object) -> Iterator[None]:
    """Starts the message of a ValueError with the file or the part of it that was being read."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{subject}: {error}") from None
