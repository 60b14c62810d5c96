"""A damaged file gives graphs or a ValueError. GROMOV_FUZZ_ROUNDS makes the search longer."""

import os
import random
import re
import tracemalloc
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
    "graphml": {
        "g.graphml": '<graphml>\n<key id="w" attr.name="weight" attr.type="double">\n'
        '<default>1</default></key>\n<graph edgedefault="directed">\n<node id="a"/>\n'
        '<node id="g"><graph><node id="b"/></graph></node>\n'
        '<edge source="a" target="b" directed="false"><data key="w">0x1p+1</data></edge>\n'
        "</graph></graphml>\n"
    },
    "gexf": {
        "g.gexf": '<gexf><graph defaultedgetype="directed">\n<attributes class="edge">\n'
        '<attribute id="0" title="weight" type="float"><default>3</default></attribute>\n'
        '</attributes><nodes>\n<node id="a"><color hex="#FF7700"/><position x="1" y="2"/></node>\n'
        '<node id="g"><nodes><node id="b"/></nodes></node>\n</nodes><edges>\n'
        '<edge source="a" target="b" type="mutual" weight="2"/>\n<edge source="g" target="b">\n'
        '<attvalues><attvalue for="0" value="4" start="1"/></attvalues>\n'
        "</edge></edges></graph></gexf>\n"
    },
    "gml": {
        "g.gml": 'graph [\ndirected 1\nnode [ id 0 label "a &#38;" graphics [ x 1.5 ] ]\n'
        'node [ id 1 label "b" pos 1 pos 2 ]\nedge [ source 0 target 1 weight 1e-05 ]\n]\n'
    },
    "pajek": {
        "g.net": '*Vertices 3 1\n1 "a b" 0.1 0.2 0.3 box\n2 c\n*Arcs\n1 2 2.5 c Blue\n'
        "*Edgeslist\n2 1 3\n*Matrix\n0 4\n"
    },
    "json": {
        "g.json": '{"directed": false, "multigraph": true, "graph": {"name": "g"},\n'
        '"nodes": [{"id": "a", "pos": [1, 2]}, {"id": [0, 1], "pos": [3, 4]}],\n'
        '"links": [{"source": "a", "target": [0, 1], "weight": 2}]}\n'
    },
    "edge list": {"g.edgelist": "a (0, 1) {'weight': 2}\n#b a {'weight': np.float64(1.5)}\n"},
}
WEIGHTED = ("graphml", "gexf", "gml", "pajek", "json", "edge list")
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


def written_by_gromov(folder, kind):
    path = gromov.Graph.from_edges([("a", "b")], lengths=[2], labels=["C", "O"], weights=[1, 3])
    others = (
        gromov.Graph([[0, 1], [2, 0]], labels=[1, 2]),
        gromov.Graph.from_points([0], labels=[1]),
    )
    if kind == "stored graphml":
        gromov.write([path, *others], folder / "g.graphml", targets=["u", "v", "u"])
        return {"g.graphml": (folder / "g.graphml").read_text()}
    gromov.write([path, *others], folder, targets=["u", "v", "u"])
    return {"D_gromov.json": (folder / "D_gromov.json").read_text()}


@pytest.mark.parametrize("kind", [*SAMPLES, "stored tu", "stored graphml"])
def test_damage_gives_graphs_or_a_message(tmp_path, kind):
    folder = tmp_path / "D"
    folder.mkdir()
    files = SAMPLES.get(kind) or written_by_gromov(folder, kind)
    for name, text in files.items():
        (folder / name).write_text(text)
    length = "weight" if kind in WEIGHTED else None
    assert gromov.read(folder, length=length)
    rng, refused = random.Random(0), 0
    for _ in range(ROUNDS):
        name = rng.choice(list(files))
        text = damaged(files[name], rng)
        (folder / name).write_bytes(text.encode())
        try:
            with warnings.catch_warnings(action="error"):
                warnings.filterwarnings("ignore", message=".*(left out|not taken|only line)")
                data = gromov.read(folder, length=length)
                assert all(np.isfinite(graph.structure).all() for graph in data)
        except ValueError as error:
            assert str(error).startswith(str(folder)), text
            refused += 1
        except Exception as error:
            error.add_note(f"{name} holds {text!r}")
            raise
        (folder / name).write_text(files[name])
    assert 0 < refused < ROUNDS


def laughs(root):
    entities = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(12))
    return f'<!DOCTYPE {root} [<!ENTITY e0 "ha">{entities}]><{root}><graph id="&e12;"/></{root}>'


def many(pattern, count=4000):
    return "".join(pattern.format(k) for k in range(count))


EXTERNAL = '<!DOCTYPE g [<!ENTITY e SYSTEM "other.txt">]><g><graph>&e;</graph></g>'
# A small file that could take much memory, and how many nodes it has or why it is refused.
EXPANDING = {
    "laughs.graphml": (laughs("graphml"), "amplification"),
    "laughs.gexf": (laughs("gexf"), "amplification"),
    "external.graphml": (EXTERNAL, "undefined entity"),
    "external.gexf": (EXTERNAL, "undefined entity"),
    "keys.gml": ("graph [" + many(" node [ id {0} k{0} 1 ]") + "]", 4000),
    "keys.json": ('{"links": [], "nodes": [' + many('{{"k{}": 1}},') + "{}]}", 4001),
    "defaults.graphml": (
        "<g>"
        + many('<key id="{}"><default>1</default></key>')
        + ("<graph>" + many('<node id="{}"/>') + "</graph></g>"),
        4000,
    ),
    "deep.gexf": ("<g><graph>" + many('<node id="{}"><nodes>'), "no element found"),
    "deep.gml": ("graph [ node [ id 0" + " a [" * 4000 + " ]" * 4002, "nested too deeply"),
    "deep.json": ("[" * 100_000, "not valid JSON"),
    "deep.edgelist": ("a b {'w': " + "-" * 4000 + "1}", "not a dictionary"),
    "matrix.net": ("*Vertices 20000\n*Matrix\n1\n", "has 1 entries"),
    "quotes.net": ("*Vertices 1\n1" + ' "a' * 100_000, "closing quotation mark"),
}


@pytest.mark.parametrize("name", EXPANDING)
def test_a_small_file_takes_little_memory(tmp_path, name):
    text, expected = EXPANDING[name]
    (tmp_path / name).write_text(text)
    tracemalloc.start()
    try:
        if isinstance(expected, int):
            assert len(gromov.read(tmp_path / name)[0]) == expected
        else:
            with pytest.raises(ValueError, match=expected):
                gromov.read(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 64e6
    finally:
        tracemalloc.stop()
