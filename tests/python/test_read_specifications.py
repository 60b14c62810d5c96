"""Each reader against what its format allows, beyond what the usual programs write."""

import json
import struct

import numpy as np
import pytest
from conftest import require_extra

import gromov

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

# A square and a triangle with a common side.
HOUSE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0.5, 2, 0]]
FACES = [[0, 1, 2, 3], [3, 2, 4]]
SIDES = {(0, 1), (1, 2), (2, 3), (0, 3), (0, 2), (2, 4), (3, 4)}
ROWS = "".join(f"{x} {y} {z}\n" for x, y, z in HOUSE)
OBJ = "".join(f"v {row}\n" for row in ROWS.splitlines())
PLY = "ply\nformat {} 1.0\ncomment by Zoë\nelement vertex 5\n" + "".join(
    f"property float {axis}\n" for axis in "xyz"
)
PLY_FACES = "element face 2\nproperty list uchar int vertex_indices\nproperty uchar red\n"
PLY_EDGES = "element edge 2\nproperty int vertex1\nproperty int vertex2\n"


@pytest.fixture
def read(tmp_path):
    """Text is saved as Latin-1, so that ë is a byte that UTF-8 lacks."""

    def read_one(name, content, **options):
        (tmp_path / name).write_bytes(
            content.encode("latin-1") if isinstance(content, str) else content
        )
        (graph,) = gromov.read(tmp_path / name, **options)
        return graph

    return read_one


def sides(graph):
    return {tuple(sorted(edge)) for edge in graph.to_networkx().edges}


def binary_ply(order, faces=FACES):
    name = {"<": "binary_little_endian", ">": "binary_big_endian"}[order]
    header = PLY.format(name) + PLY_FACES.replace("2", str(len(faces))) + "end_header\n"
    rows = [struct.pack(f"{order}B{len(face)}iB", len(face), *face, 9) for face in faces]
    return header.encode() + np.array(HOUSE, f"{order}f4").tobytes() + b"".join(rows)


HOUSES = {
    "plain.obj": f"{OBJ}f 1 2 3 4\nf 4 3 5",
    "mixed forms.obj": f"{OBJ}vt 0 0\nvn 0 0 1\nf 1/1 2/1 3/1 4/1\nf 4//1 3//1 5//1 # roof\n",
    "negative.obj": f"{OBJ}f -5/-1/-1 -4/-1/-1 -3/-1/-1 -2/-1/-1\nf -2 -3 -1\nv 9 9 9\n",
    "white space.obj": OBJ.replace("v ", "  v\t") + "\tf\t1  2 \\\n 3 4\r\nf 4 3 5\n",
    "latin.obj": f"# Zoë\no Zoë\n{OBJ}usemtl grün\nf 1 2 3 4\nf 4 3 5\n",
    "lines.obj": f"{OBJ}f 1 2 3 4\nl 4 5 3\n",
    "plain.off": f"OFF\n5 2 0\n{ROWS}4 0 1 2 3\n3 3 2 4\n",
    "comments.off": f"# Zoë\nOFF # a\n5 2 7 # counts\n\n{ROWS}4 0 1 2 3 255 0 0\n3 3 2 4 #\n",
    "no keyword.off": f"5 2 0\n{ROWS}4 0 1 2 3\n3 3 2 4\n",
    "ModelNet.off": f"OFF5 2 0\n{ROWS}4 0 1 2 3\n3 3 2 4\n",
    "colours.off": "COFF 5 2 0\n" + ROWS.replace("\n", " 1 1 1 1\n") + "4 0 1 2 3\n3 3 2 4\n",
    "homogeneous.off": "4OFF 5 2 0\n" + ROWS.replace("\n", " 1\n") + "4 0 1 2 3\n3 3 2 4\n",
    "free lines.off": "OFF\n5\n2\n0\n" + ROWS.replace("\n", " ") + "\n4 0 1\n2 3\n3 3 2 4\n",
    "text.ply": PLY.format("ascii") + f"{PLY_FACES}end_header\n{ROWS}4 0 1 2 3 9\n3 3 2 4 9\n",
    "edges.ply": PLY.format("ascii")
    + PLY_FACES.replace("2", "1")
    + f"{PLY_EDGES}end_header\n{ROWS}4 0 1 2 3 9\n2 4\n4 3\n",
    "strips.ply": PLY.format("ascii")
    + "element tristrips 1\nproperty list int int vertex_indices\n"
    + f"end_header\n{ROWS}8 1 0 2 3 -1 3 2 4\n",
    "little.ply": binary_ply("<"),
    "big.ply": binary_ply(">", FACES[::-1]),
    "triangles.ply": binary_ply(">", [[0, 1, 2], [0, 2, 3], [3, 2, 4]]),
}


@pytest.mark.parametrize("name", HOUSES)
def test_one_mesh_in_every_spelling(read, name):
    assert sides(read(name, HOUSES[name])) == SIDES
    assert read(name, HOUSES[name], structure="euclidean").points[:5].tolist() == HOUSE


def test_negative_numbers_count_from_the_latest_vertex(read):
    first, second = "v 0 0 0\nv 1 0 0\nv 0 1 0\n", "v 5 0 0\nv 7 0 0\nv 5 2 0\n"
    mesh = read("m.obj", f"{first}f -3 -2 -1\n{second}f -3 -2 -1\n")
    assert sides(mesh) == {(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)}


def test_a_network_of_lines_keeps_its_lone_nodes(read):
    graph = read("g.ply", PLY.format("ascii") + f"{PLY_EDGES}end_header\n{ROWS}0 1\n1 2\n")
    assert (len(graph), sides(graph)) == (5, {(0, 1), (1, 2)})


def test_what_a_mesh_has_besides_is_mentioned(read):
    with pytest.warns(UserWarning, match=r"not line 6 \(curv\)"):
        read("m.obj", f"{OBJ}curv 0 1 1 2 3\n")
    with pytest.warns(UserWarning, match="more rows than it announces"):
        read("m.off", HOUSES["plain.off"].replace("5 2 0", "5 1 0"))
    with pytest.raises(ValueError, match="not among the 5 vertices"):
        read("m.obj", f"{OBJ}f -6 1 2\n")


def graphml(body, keys="", default="undirected"):
    return f'<graphml>{keys}<graph edgedefault="{default}">{body}</graph></graphml>'


KM = '<key id="k" for="edge" attr.name="km" attr.type="double"/>'


def test_nested_graphml(read):
    inner = '<graph><node id="b"/><node id="c"/><edge source="b" target="c"/></graph>'
    body = f'<node id="a"/><node id="g">{inner}</node><edge source="a" target="b"/>'
    graph = read("g.graphml", graphml(body))
    assert (list(graph.node_names), sides(graph)) == ([*"agbc"], {("a", "b"), ("b", "c")})


def test_parallel_edges_that_share_a_key(read):
    edge = '<edge id="0" source="a" target="b"><data key="k">{}</data></edge>'
    graph = read("g.graphml", graphml(edge.format(1) + edge.format(5), KM), length="km")
    assert graph.structure.max() == 1
    edge = "edge [ source 1 target 2 key 0 km {} ]"
    text = f"graph [ node [ id 1 ] node [ id 2 ] {edge.format(1)} {edge.format(5)} ]"
    assert read("g.gml", text, length="km").structure.max() == 1


def test_graphml_keys(read):
    keys = (
        '<key id="on" for="node" attr.type="boolean"/>'
        '<key id="w" for="all" attr.name="w" attr.type="float"><default> 2 </default></key>'
    )
    body = (
        '<node id="a"><data key="on"> true\n</data></node>'
        '<node id="b"><data key="on">0</data><data key="w">3</data></node>'
        '<edge source="a" target="b"/>'
    )
    graph = read("g.graphml", graphml(body, keys), labels="on", features="w", length="w")
    assert (graph.labels.tolist(), graph.features.tolist()) == ([1, 0], [[2], [3]])
    assert graph.structure.max() == 2


def test_graphml_with_both_kinds_of_edge(read):
    body = '<edge source="a" target="b"/><edge source="b" target="c" directed="true"/>'
    graph = read("g.graphml", graphml(body), unreachable=9)
    assert graph.structure.tolist() == [[0, 1, 2], [1, 0, 1], [9, 9, 0]]
    with pytest.raises(ValueError, match="hyperedge"):
        read("g.graphml", graphml(f"{body}<hyperedge/>"))


def test_yed_labels_and_places(read):
    node = (
        '<node id="{0}"><data key="d"><y:ShapeNode xmlns:y="http://www.yworks.com/xml/graphml">'
        '<y:Geometry x="{0}" y="0"/><y:NodeLabel>n{0}</y:NodeLabel></y:ShapeNode></data></node>'
    )
    text = graphml(node.format(1) + node.format(4), '<key id="d" yfiles.type="nodegraphics"/>')
    graph = read("g.graphml", text, labels="label", structure="euclidean")
    assert (graph.labels.tolist(), graph.structure.max()) == (["n1", "n4"], 3)


@pytest.mark.parametrize("number", ["1e-05", "1E-5", "+.1e-4", "0.00001"])
def test_gml_numbers(read, number):
    nodes = 'node [ id 0 a NaN b -Inf label "#1 &amp; [2]" ] node [ id 1 a Inf label "x\n y" ]'
    text = f"# Zoë\ngraph [ {nodes} edge [ source 0 target 1 km {number} ] ]"
    graph = read("g.gml", text, length="km")
    assert (graph.structure.max(), list(graph.node_names)) == (1e-5, ["#1 & [2]", "x y"])
    with pytest.raises(ValueError, match="line 3 has '1,5' in place of a value"):
        read("g.gml", text.replace(number, "1,5"))


MATRIX = "%%MatrixMarket matrix coordinate {} symmetric\n% Zoë\n2 2 1\n2 1 {}\n"


@pytest.mark.parametrize(
    ("field", "number", "value"),
    [("real", "1.0D-05", 1e-5), ("real", "1.0-105", 1e-105), ("integer", "1e3", 1000)],
)
def test_matrix_market_numbers(read, field, number, value):
    assert read("m.mtx", MATRIX.format(field, number), length="weight").structure.max() == value


def test_matrix_market_loses_no_digits(read):
    with pytest.raises(ValueError, match="holds '1,5'"):
        read("m.mtx", MATRIX.format("real", "1,5"))
    with pytest.warns(UserWarning, match="rest of '2 1 7' was left out"):
        read("m.mtx", MATRIX.format("pattern", "7"))


def test_swc_with_tabs_and_spaces(read):
    assert read("n.swc", "# Zoë\n1 1 0 0\t0 1 -1\n 2\t2  3 4 0\t1\t1\n").structure.max() == 5


@pytest.mark.parametrize(
    ("key", "ends"), [("id", [0, 2]), ("name", [0, 2]), ("name", "ac"), ("id", [{"id": "a"}, "c"])]
)
def test_links_by_position_or_name(read, key, ends):
    nodes = [{key: name} for name in "abc"]
    links = [dict(zip(["source", "target"], ends, strict=True))]
    graph = read("g.json", json.dumps({"nodes": nodes, "links": links}))
    assert graph.adjacency.toarray().tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]


def test_one_wrong_link_does_not_turn_ids_into_positions(read):
    document = {"nodes": [{"id": 1}, {"id": 2}], "links": [{"source": 0, "target": 1}]}
    with pytest.raises(ValueError, match="names the node 0"):
        read("g.json", json.dumps(document))


def test_labels_are_the_same_by_every_route(tmp_path):
    labels = [" port ", "e\u0301", "7"]
    nodes = "".join(f'<node id="{k}"><data key="k">{x}</data></node>' for k, x in enumerate(labels))
    files = {
        "a.csv": "x,y,k\n" + "".join(f"0,{k},{label}\n" for k, label in enumerate(labels)),
        "b.graphml": graphml(nodes, '<key id="k"/>'),
        "c.json": json.dumps({"nodes": [{"k": label} for label in labels], "links": []}),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    data = gromov.read([tmp_path / name for name in files], labels="k")
    assert [graph.labels.tolist() for graph in data] == [["port", "\xe9", 7]] * 3


def mol_block(symbols, properties=""):
    atoms = "".join(f"{'    0.0000' * 3} {symbol:3} 0  0\n" for symbol in symbols)
    counts = f"{len(symbols):3}  1  0  0  0  0  0  0  0  0999 V2000"
    return f"m\n\n\n{counts}\n{atoms}  1  2  1  0\nM  END\n{properties}$$$$\n"


def test_molecules(read, tmp_path):
    chem = require_extra("rdkit.Chem")
    assert read("m.smi", "*C\n").labels[:, 0].tolist() == ["*", "C"]
    for dummy in ("R", "R#", "*"):
        block = mol_block([dummy, "C"])
        assert read("m.sdf", block).labels[:, 0].tolist() == ["*", "C"]
        assert gromov.Graph.from_rdkit(chem.MolFromMolBlock(block)).labels[:, 0].tolist() == [
            "*",
            "C",
        ]
    with pytest.raises(ValueError, match="it has no coordinates"):
        read("m.sdf", mol_block("CO"), structure="euclidean")
    (tmp_path / "m.sdf").write_text(mol_block("CO", "> <>\nx\n\n> <y>\n5\n\n"))
    assert gromov.read(tmp_path / "m.sdf", target="y").targets.tolist() == [5]
    for name in ("n.smi", "n.txt"):
        (tmp_path / name).write_text("SMILES Name \nCCO ethanol\nCC(=O)O acetic acid\nCCl a,b\n")
        assert gromov.read(tmp_path / name).names == ["ethanol", "acetic acid", "a,b"]
