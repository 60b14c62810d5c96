"""A damaged mesh, molecule or protein gives graphs or a ValueError, in little memory."""

import random
import tracemalloc
import warnings

import numpy as np
import pytest
from conftest import require_extra
from test_read_fuzz import ROUNDS, damaged

import gromov

PLY = (
    "ply\nformat {} 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 2\nproperty list uchar uchar vertex_indices\nend_header\n"
)
ROWS = "2 0 0\n0.5 0.5 0\n0 2 0\n0 0 0\n1 -1 0\n5 0 1 2 3 4\n3 0 1 4\n"
NUMBERS = np.array(ROWS.split(), dtype=float)
ATOM = ("{:6}    1  {:3} {:3} A{:4}    {:8.3f}   0.000   0.000  1.00 10.00      PROA C\n").format
# By the file's name, the package that it needs and its bytes as Latin-1.
SAMPLES = {
    "m.obj": ("numpy", "v 2 0 0\nv .5 .5 0\nv 0 2 0\nv 0 0 0\nv 1 -1 0\nf 1/1 2 3 4 -1\nl 1 3\n"),
    "m.off": ("numpy", f"OFF\n5 2 0\n{ROWS}"),
    "text.ply": ("numpy", PLY.format("ascii") + ROWS),
    "binary.ply": (
        "numpy",
        PLY.format("binary_big_endian")
        + (NUMBERS[:15].astype(">f4").tobytes() + bytes(map(int, NUMBERS[15:]))).decode("latin-1"),
    ),
    "p.pdb": (
        "gemmi",
        "MODEL 1\n"
        + ATOM("ATOM", "CA", "ALA", 1, 0)
        + ATOM("ATOM", "C", "ALA", 1, 1)
        + ATOM("HETATM", "N", "MSE", 2, 2.3)
        + ATOM("HETATM", "CA", "MSE", 2, 3.8)
        + "TER\nENDMDL\n"
        + ATOM("ATOM", "C4*", "DA", 1, 0)
        + "END\n",
    ),
    "plain.xyz": ("rdkit", "2\nHF\n1 0 0 0\nF 9.2*^-1 0 0\n1\n\nHe 0 0 0\n"),
    "extended.xyz": ("rdkit", "2\nProperties=q:R:1:pos:R:3:species:S:1\n1 0 0 0 H\n-1 1 0 0 F\n"),
    "tinker.xyz": ("rdkit", "2 acid\n9 9 9 90 90 90\n1 H 0 0 0 1 2\n2 F 0.92 0 0 2 1\n"),
    "m.smi": ("rdkit", "smiles id y\nCC=CC |c:1| butene 1\n[H]/N=C(/C)CC imine 2\n"),
    "m.mol2": (
        "rdkit",
        "@<TRIPOS>MOLECULE\nformate\n4 3\nSMALL\n@<TRIPOS>ATOM\n1 C 0 0 0 C.2\n2 O 1 1 0 O.co2\n"
        "3 O 1 -1 0.1 O.co2\n4 H -1 0 0 H\n@<TRIPOS>UNITY_ATOM_ATTR\n3 1\ncharge -1\n"
        "@<TRIPOS>BOND\n1 1 2 ar\n2 1 3 ar\n3 1 4 1\n",
    ),
}


def mutated(text, rng):
    if rng.random() < 0.7:
        return damaged(text, rng).encode("latin-1", "replace")
    data = bytearray(text.encode("latin-1"))
    data[rng.randrange(len(data))] = rng.randrange(256)
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_graphs_or_a_message(tmp_path, name):
    (needs, text), path = SAMPLES[name], tmp_path / name
    require_extra(needs)
    path.write_bytes(text.encode("latin-1"))
    assert gromov.read(path)
    rng, refused = random.Random(0), 0
    tracemalloc.start()
    try:
        for _ in range(ROUNDS):
            path.write_bytes(mutated(text, rng))
            try:
                with warnings.catch_warnings(action="error"):
                    warnings.simplefilter("ignore", UserWarning)
                    assert all(np.isfinite(graph.structure).all() for graph in gromov.read(path))
            except ValueError as error:
                assert str(error).startswith(str(path))
                refused += 1
            except Exception as error:
                error.add_note(f"{name} holds {path.read_bytes()!r}")
                raise
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()
    assert 0 < refused < ROUNDS


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("m.off", "5 2 0", "5000000000 2 0"),
        ("m.off", "OFF", "nOFF 5000000000"),
        ("m.off", "5 0 1", "5000000000 0 1"),
        ("text.ply", "vertex 5", "vertex 5000000000"),
        ("binary.ply", "vertex 5", "vertex 5000000000"),
        ("binary.ply", "list uchar", "list uint"),
        ("plain.xyz", "2\n", "2000000000\n"),
        ("extended.xyz", "q:R:1", "q:R:900000000"),
        ("m.mol2", "4 3", "4000000000 3"),
    ],
)
def test_a_huge_count_is_refused(tmp_path, name, old, new):
    needs, text = SAMPLES[name]
    require_extra(needs)
    (tmp_path / name).write_bytes(text.replace(old, new, 1).encode("latin-1"))
    with pytest.raises(ValueError, match=r"announces|cut short|columns"):
        gromov.read(tmp_path / name)
