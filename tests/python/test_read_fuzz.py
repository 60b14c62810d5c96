"""A damaged file gives graphs or a ValueError. GROMOV_FUZZ_ROUNDS makes the search longer."""

import os
import random
import re
import warnings

import numpy as np
import pytest

import gromov

ROUNDS = int(os.environ.get("GROMOV_FUZZ_ROUNDS", 60))
TU = {
    "D_A.txt": "1, 2\n2, 1\n2, 3\n3, 2\n5, 6\n6, 5\n",
    "D_graph_indicator.txt": "1\n1\n1\n2\n3\n3\n",
    "D_graph_labels.txt": "-1\n1\n7\n",
    "D_node_labels.txt": "0\n1\n0\n2\n1\n1\n",
    "D_node_attributes.txt": "0.5, 1\n1.5, 2\n2.5, 3\n3.5, 4\n4.5, 5\n5.5, 6\n",
    "D_edge_attributes.txt": "1\n1\n2.5\n2.5\n3\n3\n",
}
SAMPLES = {
    "tu": TU,
    "swc": {"n.swc": "# cell\n1 1 0 0 0 2 -1\n2 2 3 4 0 1 1\n3 2 3 4 12.5 1 2\n7 2 9 9 9 1 -1\n"},
    "edges": {
        "edges.csv": "source,target,km\nann,bob,1.5\nbob,cy,2\n",
        "nodes.csv": "id,role\nann,x\nbob,y\ncy,x\n",
        "labels.csv": "name,class\nedges,1\n",
    },
    "points": {"p.csv": "name,x,y\na,0.5,1.25\nb,2.5,-3.5\nc,4.5,0.125\n"},
}
TOKENS = [
    *["", "0", "-1", "1", "2", "7", "0.5", "1,5", "nan", "inf", "1e308", "1e999", "-1e19"],
    *["9" * 30, "9" * 5000, "x", "−1", "٣", "1_0", "null", "[]", "{}", "true", '""', "[[1]]"],
    *'\n\r\t ,;|"#%\0\xa0\ufeff\x1a\x0c',
]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("D_graph_labels.txt", "#-1117,", "D_graph_labels.txt: .*'#-1117'"),
        ("D_node_labels.txt", "\x0c,|", "D_node_labels.txt: it is empty"),
        ("D_A.txt", "#a b\n", "D_A.txt"),
        ("n.swc", "\x0c# cell\n", "it is empty"),
        ("n.swc", "1 1 0 1e308 0 2 -1\n2 2 3 4 0 1 1\n", "NaN or infinite"),
        ("n.swc", "1 1 0 0 0 2 -1\n2 2 nan 4 0 1 1\n", "line 2 holds a number that is not finite"),
        pytest.param("n.swc", "1" * 200_000, "not a table", id="one long cell"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_what_the_search_has_found(tmp_path, name, text, cause):
    for each, content in ((TU if name in TU else {}) | {name: text}).items():
        (tmp_path / each).write_text(content)
    with pytest.raises(ValueError, match=cause):
        gromov.read(tmp_path)


def damaged(text, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        pattern = rng.choice([r'"[^"\n]*"|\[[^][]*\]|[\w.+-]+|[^\w]', r".*\n|.+"])
        parts = re.findall(pattern, text) or [""]
        k = rng.randrange(len(parts))
        token = rng.choice(TOKENS)
        changes = [[token], [token], [token, parts[k]], [], [parts[k]] * 2, [rng.choice(parts)]]
        parts[k : k + 1] = rng.choice(changes)
        text = "".join(parts[: k + 1] if rng.random() < 0.1 else parts)
    return text


def written_by_gromov(folder):
    path = gromov.Graph.from_edges([("a", "b")], lengths=[2], labels=["C", "O"], weights=[1, 3])
    others = (
        gromov.Graph([[0, 1], [2, 0]], labels=[1, 2]),
        gromov.Graph.from_points([0], labels=[1]),
    )
    gromov.write([path, *others], folder, targets=["u", "v", "u"])
    return {"D_gromov.json": (folder / "D_gromov.json").read_text()}


@pytest.mark.parametrize("kind", [*SAMPLES, "stored"])
def test_damage_gives_graphs_or_a_message(tmp_path, kind):
    folder = tmp_path / "D"
    folder.mkdir()
    files = SAMPLES.get(kind) or written_by_gromov(folder)
    for name, text in files.items():
        (folder / name).write_text(text)
    assert gromov.read(folder)
    rng, refused = random.Random(0), 0
    for _ in range(ROUNDS):
        name = rng.choice(list(files))
        text = damaged(files[name], rng)
        (folder / name).write_bytes(text.encode())
        try:
            with warnings.catch_warnings(action="error"):
                warnings.filterwarnings("ignore", message=".*(left out|not taken|only line)")
                data = gromov.read(folder)
                assert all(np.isfinite(graph.structure).all() for graph in data)
        except ValueError as error:
            assert str(error).startswith(str(folder)), text
            refused += 1
        except Exception as error:
            error.add_note(f"{name} holds {text!r}")
            raise
        (folder / name).write_text(files[name])
    assert 0 < refused < ROUNDS
