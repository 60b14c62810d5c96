import gzip

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from scipy.spatial.distance import cdist

import gromov

EDGES = "source,target,km\nann,bob,1.5\nbob,cy,2\ncy,dee,0.25\n"
PLACES = np.array([0, 1.5, 3.5, 3.75])
POINTS = np.array([[0.5, 1.25], [2.5, -3.5], [4.5, 0.125]])


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="g.csv", **options):
        data = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        (graph,) = gromov.read(tmp_path / name, **options)
        return graph

    return read_text


SAVED = {
    "clean": lambda text: text,
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "   "),
    "padding": lambda text: text.replace(",", " , "),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n,,\n\n"),
    "title": lambda text: "Survey of 2024\n\n" + text,
    "padded title": lambda text: '"Survey, final",,\n' + text,
    "two header rows": lambda text: "Details,Values,\n" + text,
    "carriage returns": lambda text: text.replace("\n", "\r"),
    "comments": lambda text: "# one, two, three\n%more\n" + text + "# end\n",
    "upper-case header": lambda text: text.split("\n")[0].upper() + text[text.index("\n") :],
    "empty columns": lambda text: "".join(f",{line},\n" for line in text.splitlines()),
    "joined files": lambda text: text.replace("\n", f"\n{text.splitlines()[0]}\n"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_tables_read_alike_however_they_were_saved(read, saved):
    graph = read(saved(EDGES), "G.CSV", length="km")
    assert list(graph.node_names) == ["ann", "bob", "cy", "dee"]
    assert np.array_equal(graph.structure, abs(PLACES[:, None] - PLACES))
    cloud = read(saved("name,x,y\na,0.5,1.25\nb,2.5,-3.5\nc,4.5,0.125\n"), "p.csv.gz")
    assert np.array_equal(cloud.points, POINTS)
    assert np.array_equal(read(saved("y,x,mass\n0.5,1.25,1\n")).points, [[1.25, 0.5]])
    assert (cloud.name, list(cloud.node_names)) == ("p", ["a", "b", "c"])


def test_a_weight_is_a_length_only_when_named(read):
    text = EDGES.replace("km", "weight")
    assert read(text).structure.max() == 3
    assert read(text, length="weight").structure.max() == 3.75


def test_repeats_loops_and_direction(read):
    text = "# FromNodeId\tToNodeId\n10\t20\n20\t10\n10\t20\n20\t20\n#20\t99\n20\t5\n"
    graph = read(text, "g.txt", format="edges", directed=False)
    assert list(graph.node_names) == [10, 20, 5]
    assert graph.structure[2].tolist() == [2, 1, 0]
    assert read(text, "g.edges", unreachable=9).structure[2].tolist() == [9, 9, 0]


def test_names_stay_names(read):
    graph = read('from,to\nNA,007\n7,"a, b"\n#tag,NA\n7.0,007\n')
    assert list(graph.node_names) == ["NA", "007", 7, "a, b", "#tag"]


def test_whether_the_first_row_is_a_header(read):
    assert len(read("a,b\nb,c\n")) == 3
    assert len(read("gene1,gene2,score\na,b,0.5\nb,c,1\n", format="edges")) == 3
    with pytest.raises(ValueError, match="could be a header or an edge"):
        read("p,q\na,b\n")
    assert [len(read("p,q\na,b\n", header=header)) for header in (True, False)] == [2, 4]


def test_node_table(tmp_path):
    (tmp_path / "t_edges.csv").write_text(EDGES)
    (tmp_path / "t_nodes.csv").write_text(
        "Id;Role;Age\ndee;x;1,5\ncy;y;2\nbob;x;3\nann;7;4\neve;y;5"
    )
    options = {"labels": "role", "features": "age"}
    for data in (
        gromov.read(tmp_path, **options),
        gromov.read(tmp_path / "t_edges.csv", node_table=tmp_path / "t_nodes.csv", **options),
    ):
        (graph,) = data
        assert graph.labels.tolist() == ["x", "y", "x", 7, "y"]
        assert graph.features.ravel().tolist() == [1.5, 2, 3, 4, 5]
        assert graph.structure[0].tolist() == [0, 1, 2, 3, 4]


def test_networkx_edge_list(read):
    lines = nx.generate_edgelist(nx.Graph([(0, 1, {"w": 2, "c": "a b"}), (1, 2, {"w": 3})]))
    assert read("\n".join(lines), "g.txt", length="w").structure.max() == 5


@pytest.mark.parametrize(
    "text",
    [
        "0.5,1.25\n2.5,-3.5\n4.5,0.125\n",
        "0,1\n0.5,1.25\n2.5,-3.5\n4.5,0.125\n",
        ",0,1\n0,0.5,1.25\n1,2.5,-3.5\n2,4.5,0.125\n",
        '"V1" "V2"\n"1" 0.5 1.25\n"2" 2.5 -3.5\n"3" 4.5 0.125\n',
        "id,u,v,class\n1,0.5,1.25,0\n2,2.5,-3.5,1\n3,4.5,0.125,0\n",
    ],
)
def test_points_as_numpy_pandas_and_r_save_them(read, text):
    assert np.array_equal(read(text, format="points").points, POINTS)


def test_a_long_table_is_judged_as_a_whole(read):
    with pytest.raises(ValueError, match="line 251, column 2 is empty"):
        read("0.5,1\n" * 250 + "2,\n")
    with pytest.raises(ValueError, match="could hold points or matrix"):
        read((",".join(["0.5"] * 210) + "\n") * 210)


def test_edges_above_what_looks_like_a_header_are_not_dropped(read):
    text = "go,from\nfrom,to\nto,go\n"
    with pytest.raises(ValueError, match="line 1 looks like an edge above the header"):
        read(text)
    assert read(text, header=False).adjacency.nnz == 6


def test_matrices(read):
    text = ",b,a,c\na,2,0,0\nb,0,2,3\nc,3,0,0\n"
    assert read(text, format="matrix").structure.tolist() == [[0, 2, 0], [2, 0, 3], [0, 3, 0]]
    assert read(text, format="adjacency").structure[0].tolist() == [0, 1, 2]
    assert read(text, format="adjacency", length="weight").structure[0].tolist() == [0, 2, 5]


def test_npy_and_matrix_market(tmp_path):
    np.save(tmp_path / "p.npy", POINTS)
    np.save(tmp_path / "m.npy", cdist(POINTS, POINTS))
    assert np.allclose(
        gromov.read(tmp_path / "p.npy")[0].structure,
        gromov.read(tmp_path / "m.npy", format="matrix")[0].structure,
    )
    with pytest.raises(ValueError, match="points or matrix or adjacency"):
        gromov.read(tmp_path / "m.npy")
    np.save(tmp_path / "o.npy", np.array([{}]))
    with pytest.raises(ValueError, match=r"o\.npy.*allow_pickle"):
        gromov.read(tmp_path / "o.npy")
    scipy.io.mmwrite(tmp_path / "a.mtx", scipy.sparse.coo_array([[0, 2, 0], [2, 0, 3], [0, 3, 0]]))
    assert gromov.read(tmp_path / "a.mtx")[0].structure.max() == 2
    assert gromov.read(tmp_path / "a.mtx", length="weight")[0].structure.max() == 5


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("0,1\n1,2\n2,3\n", {}, "could hold edges or points.*--format"),
        ("", {}, "it is empty"),
        ("source,target\n", {}, "no nodes"),
        ("source,target\na,b\nc,\n", {}, "line 3, column target is empty"),
        ("source,target\na,b\nc,d,e\n", {}, "line 3 has 3 cells"),
        ('source,target\na,"b\nc,d\n', {}, "line 2: a quotation mark"),
        (",1.25\n2.5,-3.5\n4.5,1\n", {"format": "points"}, "line 1, column 1 is empty"),
        (EDGES + "dee,eve,-1\n", {"length": "km"}, "'eve'\\) has a negative 'km'"),
        ("x,y\n1,2\n3,n/a\n", {}, "line 3, column y holds 'n/a'"),
        ("x\ty\n1,234\t2\n3\t4\n", {}, "line 2, column x holds '1,234'"),
        ("x;y\n1.234;2\n3,5;4\n", {}, "line 3, column x holds '3,5'"),
        (EDGES, {"length": "miles"}, "no edge attribute 'miles'; it has km"),
        (EDGES + "dee,eve,\n", {"length": "km"}, "the edge \\('dee', 'eve'\\) has no 'km'"),
        (EDGES, {"structure": "euclidean"}, "no coordinates"),
        ("1,2,3\n4,5,6\n", {"format": "matrix"}, "must be square"),
    ],
)
def test_errors_name_the_file_and_the_cause(read, text, options, message):
    with pytest.raises(ValueError, match=rf"g\.csv: .*{message}"):
        read(text, **options)


def test_a_first_line_is_not_lost_as_a_title_or_gained_from_a_comment(read):
    assert list(read("#Nodes 3\n1 2\n2 3\n", "g.edges").node_names) == [1, 2, 3]
    assert list(read("1 2 # first\n2 3\n3 4\n", "g.edges").node_names) == [1, 2, 3, 4]
    with pytest.raises(ValueError, match="text above line 2"):
        read("a b 1.5\nb c\nc d\n", "g.edges", header=False)


def test_a_header_of_points_alone_is_no_edge(read):
    with pytest.raises(ValueError, match="no nodes"):
        read("name,x,y,z\n")
