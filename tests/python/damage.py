"""Damages the text files of a folder in turn, for readers that need options or several files."""

import random
import warnings

from test_read_fuzz import ROUNDS, damaged

import gromov


def refusals_among_damaged(folder, **options):
    """The share that is refused. Any error but a ValueError that names the folder is raised."""
    files = {path: path.read_text() for path in sorted(folder.rglob("*")) if path.is_file()}
    assert gromov.read(folder, **options)
    rng, refused = random.Random(0), 0
    for _ in range(ROUNDS):
        path = rng.choice([*files])
        text = damaged(files[path], rng)
        path.write_bytes(text.encode())
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                gromov.read(folder, **options)
        except ValueError as error:
            assert str(error).startswith(str(folder)), text
            refused += 1
        except Exception as error:
            error.add_note(f"{path} holds {text!r}")
            raise
        path.write_text(files[path])
    return refused / ROUNDS
