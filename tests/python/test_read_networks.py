"""GEXF, Pajek and graph-tool's numbers, by their specifications."""

import numpy as np
import pytest

import gromov

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def read(tmp_path):
    def read_one(name, text, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        (graph,) = gromov.read(tmp_path / name, **options)
        return graph

    return read_one


def gexf(nodes, edges="", declared="", graph="", namespace="http://gexf.net/1.3"):
    return (
        f'<gexf xmlns="{namespace}" xmlns:viz="{namespace}/viz"><graph {graph}>{declared}'
        f"<nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"
    )


def declare(owner, title, kind, inside="", mode="static"):
    attribute = f'<attribute id="0" title="{title}" type="{kind}">{inside}</attribute>'
    return f'<attributes class="{owner}" mode="{mode}">{attribute}</attributes>'


def values(*each):
    return "<attvalues>" + "".join(f'<attvalue for="0" {one}/>' for one in each) + "</attvalues>"


def node(name, inside=""):
    return f'<node id="{name}">{inside}</node>'


def edge(source, target, more="", inside=""):
    return f'<edge source="{source}" target="{target}" {more}>{inside}</edge>'


ABC = "".join(map(node, "abc"))


def test_omitted_values_take_their_defaults(read):
    edges = edge("a", "b", 'weight="2"') + edge("b", "c")
    nodes = node("a", values('value="x"')) + node("b") + node("c")
    text = gexf(nodes, edges, declare("node", "kind", "string", "<default>y</default>"))
    graph = read("g.gexf", text, length="weight", labels="kind")
    assert graph.structure[0].tolist() == [0, 2, 3] and graph.labels.tolist() == [*"xyy"]
    text = gexf(ABC, edges, declare("edge", "Weight", "float", "<default>5</default>"))
    assert read("g.gexf", text, length="Weight").structure[0].tolist() == [0, 2, 7]
    pajek = "*Vertices 3\n*Edges\n1 2 2\n2 3 c Blue\n"
    assert read("g.net", pajek, length="weight").structure[0].tolist() == [0, 2, 3]


@pytest.mark.parametrize(
    ("kind", "text", "use", "expected"),
    [
        *[(kind, "-7", "labels", -7) for kind in ("byte", "short", "long", "biginteger")],
        ("biginteger", "9" * 30, "labels", "9" * 30),
        ("biginteger", "1" + "0" * 30, "features", [1e30]),
        ("bigdecimal", "1.5", "features", [1.5]),
        ("char", "x", "labels", "x"),
        ("anyURI", "urn:x", "labels", "urn:x"),
        ("boolean", "True", "labels", 1),
        ("liststring", "x|y", "labels", "x|y"),
        ("listdouble", "[1.5, 2]", "features", [1.5, 2]),
        ("listinteger", "1|2", "labels", [1, 2]),
    ],
)
def test_gexf_types(read, kind, text, use, expected):
    document = gexf(node("a", values(f'value="{text}"')), "", declare("node", "v", kind))
    assert getattr(read("g.gexf", document, **{use: "v"}), use).tolist() == [expected]


@pytest.mark.parametrize(
    "namespace",
    ["http://www.gephi.org/gexf", "http://www.gephi.org/gexf/1.1draft", "https://gexf.net/1.2"],
)
def test_gexf_namespaces_places_and_colours(read, namespace):
    first = '<viz:color hex="#FF7700"/><viz:position x="0" y="0"/>'
    second = '<viz:color r="1" g="2" b="3"/><viz:position x="3" y="0" z="4"/>'
    text = gexf(node("a", first) + node("b", second), namespace=namespace)
    graph = read("g.gexf", text, structure="euclidean", features=["viz.color.r", "viz.color.g"])
    assert graph.structure.max() == 5 and graph.features.tolist() == [[255, 119], [1, 2]]


@pytest.mark.parametrize(
    ("early", "late"),
    [('start="1"', 'start="2"'), ('timestamp="1"', 'timestamp="2"'), ('end="2009-03-01"', "")],
)
def test_a_changing_attribute_is_refused_only_if_it_is_used(read, early, late):
    def text(second):
        timed = values(f'value="3" {early}', f'value="{second}" {late}')
        declared = declare("node", "v", "int", mode="dynamic") + declare("edge", "weight", "float")
        edges = edge("a", "a", f'weight="9" {early}', timed)
        return gexf(node("a", timed), edges, declared, 'mode="dynamic"')

    assert len(read("g.gexf", text(4))) == 1
    steady = read("g.gexf", text(3), features="v", edge_features="weight")
    assert steady.features.tolist() == steady.edge_features.tolist() == [[3]]
    with pytest.raises(ValueError, match="node 'a' has a 'v' that changes over time"):
        read("g.gexf", text(4), features="v")
    with pytest.raises(ValueError, match=r"edge \('a', 'a'\) has a 'weight' that changes"):
        read("g.gexf", text(4), length="weight")


@pytest.mark.parametrize("other", ["undirected", "mutual"])
def test_gexf_with_both_kinds_of_edge(read, other):
    edges = edge("a", "b", f'type="{other}"') + edge("b", "c")
    graph = read("g.gexf", gexf(ABC, edges, graph='defaultedgetype="directed"'))
    assert graph.adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 0, 0]]


def test_nested_gexf(read):
    inner = f"<nodes>{node('a')}{node('b')}</nodes><edges>{edge('a', 'b')}</edges>"
    graph = read("g.gexf", gexf(f'<node id="g" pid="top">{inner}</node>'), labels="pid")
    assert graph.labels.tolist() == ["top", "g", "g"] and graph.edges.tolist() == [[1, 2]]


@pytest.mark.parametrize("z", ["2e+01", "+20.", "2E1", "20 box ic Red", "20 [1-5]"])
def test_pajek_coordinates(read, z):
    graph = read("g.net", f"*Vertices 2\n1 a 0 0 1e-05\n2 b 0 0 {z}\n", structure="euclidean")
    assert graph.points.tolist() == [[0, 0, 1e-5], [0, 0, 20]]


@pytest.mark.parametrize(
    ("written", "label"),
    [
        *[(x, x) for x in ("o'clock", "rock'n'roll", "'tis", "'n'", "a\\b", '5"', "#1", "C:\\")],
        ('"it\'s five"', "it's five"),
        ("'New York'", "New York"),
        (r'"say \"a\" twice"', 'say "a" twice'),
        ('"C:\\"', "C:\\"),
        ('""', ""),
    ],
)
def test_pajek_labels(read, written, label):
    text = f"*Vertices 2\n1 {written} 0 0\n2 b 3 4\n*Edges\n1 2 1 l {written}\n"
    graph = read("g.net", text, structure="euclidean", edge_labels="l")
    assert list(graph.node_names) == [label, "b"] and graph.edge_labels.tolist() == [label]
    assert graph.structure.max() == 5


@pytest.mark.parametrize(
    "edges",
    [
        "*Arcs\n1 2\n\n*Edges\n2 3",
        "*Edgeslist\n2 3\n*Arcslist\n1 2\n3",
        "*Matrix\n0 1 0\n0 0 1\n0 1 0",
    ],
)
def test_pajek_edges_in_every_form(read, edges):
    graph = read("g.net", f'% a\n*Network n\n*Vertices 3\n1 "x"\n2 "x"\n{edges}\n')
    assert list(graph.node_names) == [1, 2, 3]
    assert graph.adjacency.toarray().tolist() == [[0, 1, 0], [0, 0, 1], [0, 1, 0]]


def test_pajek_with_two_modes(read):
    graph = read("g.net", "*Vertices 3 1\n*Matrix\n2 5\n", length="weight")
    assert graph.structure[1].tolist() == [2, 0, 7]


def test_a_table_may_be_called_net(read):
    assert len(read("table.net", "a b\nb c\n", format="edges")) == 3


def test_the_numbers_of_graph_tool(read):
    keys = '<key id="w" attr.type="double"/><key id="pos" attr.type="vector_float"/>'
    data = '<data key="w">{}</data><data key="pos">{}</data>'
    nodes = node("a", data.format("0x1.8p+1", "0x0p+0, 0x0p+0"))
    nodes += node("b", data.format("-0XCP-3", "0x1.8p+1, 4"))
    text = f"<graphml>{keys}<graph>{nodes}</graph></graphml>"
    graph = read("g.graphml", text, features="w", structure="euclidean")
    assert graph.features.tolist() == [[3], [-1.5]] and graph.structure.max() == 5
    gml = read("g.gml", "graph [ node [ id 0 w 0x1.8p+1 ] ]", features="w")
    np.testing.assert_array_equal(gml.features, [[3]])
    with pytest.raises(ValueError, match="'ace' as 'w', which is not a number"):
        read("g.graphml", text.replace("-0XCP-3", "ace"), features="w")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.net", "*Vertices 2\n*Partition\n1\n2\n", r"not \*partition"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "joins no two vertices"),
        ("g.net", "*Vertices 2\n*Edges\n1 2 0,5\n", "'0,5' as 'weight'"),
        ("g.net", '*Vertices 1\n1 "a b\n', "lacks a closing quotation mark"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1\n", "2 entries, and not 2 × 2"),
        ("g.net", "*Vertices 1000001\n", "the limit is 1000000"),
        ("g.gexf", "<gexf", "cannot be read as GEXF"),
        ("g.gexf", gexf(node("a") * 2), "the same id"),
        ("g.gexf", gexf(node("a"), edge("a", "b")), "names the node 'b'"),
        ("g.gexf", gexf(node("a", values('value="1"'))), "does not declare the node attribute '0'"),
        ("g.gexf", gexf(ABC, graph='defaultedgetype="both"'), "defaultedgetype is 'both'"),
    ],
)
def test_bad_files(read, name, text, message):
    with pytest.raises(ValueError, match=message):
        read(name, text, length="weight")
