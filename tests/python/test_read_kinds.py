"""What a table holds and what its columns are for: decided on strong evidence, or else asked."""

import csv
import zipfile

import networkx as nx
import numpy as np
import pytest
from conftest import require_extra

import gromov

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

COUNTS = [[12, 0, 6, 1], [7, 1, 1, 2], [3, 0, 9, 1], [8, 2, 4, 0], [1, 1, 5, 3]]
CLOUD = [[0, 0], [3, 4], [6.5, 8], [1, 1]]


@pytest.fixture
def read(tmp_path):
    """Takes " / " for a line break."""

    def read_text(text, name="g.csv", nodes=None, **options):
        (tmp_path / name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        if nodes is not None:
            options["node_table"] = tmp_path / "about.csv"
            options["node_table"].write_text(nodes.replace(" / ", "\n"))
        return gromov.read(tmp_path / name, **options)

    return read_text


def table(header, rows, names=None):
    rows = [[name, *row] for name, row in zip(names, rows, strict=False)] if names else rows
    return " / ".join([header, *(",".join(map(str, row)) for row in rows)])


def edges_of(graph):
    return {frozenset(edge) for edge in graph.to_networkx().edges}


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("cell,GAPDH,SRC,ACTB,DST", "abcde"),
        (",SRC,DST,GAPDH,ACTB", "abcde"),
        ("id,GAPDH,SRC,DST,ACTB", range(5)),
        ("SRC,GAPDH,ACTB,DST", None),
        ("text,the,from,to,and", "abcde"),
        ("text,the,source,of,destination", "abcde"),
    ],
)
def test_measurements_named_like_ends_are_asked_about(read, header, names):
    with pytest.raises(ValueError, match=r"could be the ends of edges.*--format points"):
        read(table(header, COUNTS, names))
    assert read(table(header, COUNTS, names), format="points")[0].points.tolist() == COUNTS


@pytest.mark.parametrize(
    "text",
    [
        "src,dst,rtt / 1,2,0.5 / 2,3,7",
        ",src,dst,rtt / 0,1,2,0.5 / 1,2,3,7",
        "timestamp,src,dst,rtt / 99,1,2,5 / 98,2,3,7",
        "flow,source,target / 5,1,2 / 7,2,3",
        "source,flow,target / 1,5,2 / 2,7,3",
        "from,weight,to / 1,5,2 / 2,7,3",
        "road,from,to,km / A1,1,2,5 / A2,2,3,7",
    ],
)
def test_ends_beside_other_columns_are_still_edges(read, text):
    assert edges_of(read(text)[0]) == {frozenset([1, 2]), frozenset([2, 3])}


def test_real_gene_counts_and_cells(data_dir, tmp_path):
    for name in ("breast_cancer_slices", "snare"):
        zipfile.ZipFile(data_dir / "cells" / f"{name}.zip").extractall(tmp_path)
    with pytest.raises(ValueError, match="SRC and DST could be the ends"):
        gromov.read(tmp_path / "slice1.csv")
    _, *rows = csv.reader((tmp_path / "slice1.csv").read_text().splitlines())
    (spots,) = gromov.read(tmp_path / "slice1.csv", format="points")
    assert list(spots.node_names) == [row[0] for row in rows]
    assert np.array_equal(spots.points, np.array([row[1:] for row in rows], dtype=float))
    places = tmp_path / "slice1_coor.csv"
    assert np.array_equal(gromov.read(places)[0].points, np.loadtxt(places, delimiter=","))
    types = tmp_path / "SNAREseq_rna_types.txt"
    (cells,) = gromov.read(tmp_path / "SNAREseq_rna_feat.npy", node_table=types, labels="1")
    assert np.array_equal(cells.labels, np.loadtxt(types))


@pytest.mark.parametrize(
    "text", ["mol,pIC50 / CCO,5.2 / CCN,6.0 / c1ccccc1,4.0", "id,mol / a,CCO / b,CCN / c,c1ccccc1"]
)
def test_molecules_under_another_header(read, text):
    with pytest.raises(ValueError, match="could hold smiles or"):
        read(text)
    require_extra("rdkit")
    assert [len(graph) for graph in read(text, format="smiles")] == [3, 3, 6]


def test_names_of_cells_and_atoms_are_no_molecules(read):
    for names in (["C1", "C2", "c3", "c4"], "CNOS"):
        assert read(table("what,a,b", CLOUD, names))[0].points.tolist() == CLOUD


def test_numbers_with_units_are_no_edges(read):
    with pytest.raises(ValueError, match="could hold edges or points"):
        read("1.5 m,2.5 m / 2.5 m,3.5 m / 0.5 m,1.0 m")
    assert read("1.5D+00,2.0D-01 / 2.0D-01,1.0D+01 / 0.0D+00,1")[0].points[1].tolist() == [0.2, 10]


@pytest.mark.parametrize(
    ("points", "nodes"),
    [
        ("x,y / 0,0 / 1,0 / 0,2", "id,kind / 2,c / 0,a / 1,b"),
        ("x,y / 0,0 / 1,0 / 0,2", "kind / a / b / c"),
        ("name,x,y / p,0,0 / q,1,0 / r,0,2", "spot,kind / r,c / p,a / q,b"),
    ],
)
@pytest.mark.parametrize("format", [None, "points"])
def test_points_take_a_node_table(read, points, nodes, format):
    (cloud,) = read(points, nodes=nodes, labels="kind", format=format)
    assert (cloud.points.tolist(), cloud.labels.tolist()) == ([[0, 0], [1, 0], [0, 2]], [*"abc"])


def test_a_node_table_is_never_ignored(read):
    (graph,) = read(",a,b / a,0,1 / b,1,0", nodes="id,k / b,2 / a,1", format="matrix", labels="k")
    assert graph.labels.tolist() == [1, 2]
    with pytest.raises(ValueError, match=r"about\.csv: it has 2 rows for 3 nodes"):
        read("x,y / 0,0 / 1,0 / 0,2", nodes="id,kind / 0,a / 1,b")
    with pytest.raises(ValueError, match=r"about\.csv: it lacks the node 'q'"):
        read("name,x,y / p,0,0 / q,1,0", nodes="id,kind / p,a")


def test_a_bad_cell_is_blamed_on_the_node_table(read):
    for option, cell in [("features", "old"), ("weights", "-1"), ("labels", "")]:
        with pytest.raises(ValueError, match=r"its node table .*about\.csv: node 'b' has"):
            read("from,to / a,b", nodes=f"id,age / a,1 / b,{cell}", **{option: "age"})
    with pytest.raises(ValueError, match=r"about\.csv: line 4 lists the node 'a' again"):
        read("from,to / a,b", nodes="id,age / a,1 / b,2 / a,3")


def test_a_column_graph_makes_several(read):
    edges = "graph,source,target / g,1,2 / h,1,2 / g,2,3"
    data = read(edges)
    assert (data.names, [len(graph) for graph in data]) == (["g", "h"], [3, 2])
    nodes = "graph,id,k / g,1,a / g,2,b / g,3,c / h,1,d / h,2,e / lone,1,f"
    data = read(edges, nodes=nodes, labels="k")
    assert ["".join(graph.labels) for graph in data] == ["abc", "de", "f"]
    with pytest.raises(ValueError, match="needs a column graph too"):
        read(edges, nodes="id,k / 1,a / 2,b / 3,c")
    clouds = "x,y,Graph ID / 0,0,1 / 1,0,2 / 0,2,1"
    assert [len(cloud) for cloud in read(clouds)] == [2, 1]
    assert [len(cloud) for cloud in read(clouds, labels="graph id")] == [3]


@pytest.mark.parametrize("name", ["cell_id", "CellID", "Unnamed: 0", "spot.index"])
def test_an_id_is_no_coordinate(read, name):
    (cloud,) = read(table(f"{name},PC1,PC2", CLOUD, [101, 102, 250, 251]))
    assert (cloud.points.tolist(), list(cloud.node_names)) == (CLOUD, [101, 102, 250, 251])


@pytest.mark.parametrize(
    "text",
    [
        "area,x,y,barcode / 12.5,0,0,AAC / 80.1,3,4,GGT",
        "area,x,y,barcode / 12,0,0,AAC / 80,3,4,GGT",
        "area,x,y,tag / 12.5,0,0,AAC / 80.1,3,4,GGT",
        ",x,y,cell / 0,0,0,AAC / 1,3,4,GGT",
        "x,kind,y,Spot Name / 0,a,0,AAC / 3,b,4,GGT",
    ],
)
def test_names_outside_the_first_column(read, text):
    (cloud,) = read(text)
    assert (list(cloud.node_names), cloud.structure[0, 1]) == (["AAC", "GGT"], 5)


@pytest.mark.parametrize(
    "text",
    [
        "area,x,y,tag / 12,0,0,AAC / 80,3,4,GGT",
        "type,x,y,barcode / T,0,0,AAC / B,3,4,GGT",
        "region,x,y,cell / north,0,0,AAC / south,3,4,GGT",
    ],
)
def test_a_first_column_that_is_distinct_by_chance_names_no_nodes(read, text):
    assert list(read(text)[0].node_names) == ["AAC", "GGT"]


def test_a_measure_names_no_nodes(read):
    assert list(read("area,x,y / 12.5,0,0 / 80.1,3,4")[0].node_names) == [0, 1]


def test_a_node_table_is_joined_by_the_column_that_has_the_names(read):
    nodes = "kind,tag / u,c / v,a / v,b"
    (cloud,) = read("x,y,cell / 0,0,a / 1,0,b / 0,2,c", nodes=nodes, labels="kind")
    assert cloud.labels.tolist() == [*"vvu"]
    assert [*read("from,to / a,b / b,c", nodes=nodes)[0].node_names] == [*"cab"]
    (cloud,) = read("x,y,cell / 0,0,a / 1,0,b / 0,2,c", nodes="kind / u / v / v", labels="kind")
    assert cloud.labels.tolist() == [*"uvv"]


@pytest.mark.parametrize(
    ("pattern", "width"), [("pc{}", 10), ("PC_{}", 2), ("UMAP{}", 2), ("Dim.{}", 7), ("V{}", 6)]
)
@pytest.mark.parametrize("names", [None, "abcdefg"])
def test_numbered_components_are_points(read, pattern, width, names):
    rows = np.random.default_rng(0).integers(0, 9, (7, width)).tolist()
    header = ["cell"] * bool(names) + [pattern.format(k + 1) for k in range(width)]
    assert read(table(",".join(header), rows, names))[0].points.tolist() == rows


def test_a_few_numbered_columns_may_still_be_edges(read):
    with pytest.raises(ValueError, match="--format edges or --format points"):
        read("V1,V2,V3 / 1,2,5 / 2,3,7")


def arcs_of(graph):
    names = graph.node_names
    return {names[a] + names[b] for a, b in zip(*graph.adjacency.nonzero(), strict=True)}


@pytest.mark.parametrize(
    ("column", "cells", "arcs"),
    [
        ("Type", "Directed Directed Directed", "ab bc ca"),
        ("Type", "Undirected Undirected Undirected", "ab ba bc cb ca ac"),
        ("type", "directed UNDIRECTED directed", "ab bc cb ca"),
        ("directed", "true true false", "ab bc ca ac"),
        ("Type", "road rail Directed", "ab ba bc cb ca ac"),
    ],
)
@pytest.mark.parametrize("nodes", [None, "Id / a / b / c"])
def test_a_column_gives_edges_their_directions(read, column, cells, arcs, nodes):
    text = table(
        f"Source,Target,km,{column}", zip("abc", "bca", [1, 2, 4], cells.split(), strict=True)
    )
    (graph,) = read(text, nodes=nodes, length="km")
    assert arcs_of(graph) == {*arcs.split()}
    assert graph.adjacency[2, 1] == 2 * ("cb" in arcs)
    assert len(arcs_of(read(text, nodes=nodes, directed=False)[0])) == 6


@pytest.mark.parametrize("cell", ["", "Mixed", "Directd"])
def test_an_open_direction_is_asked_about(read, cell):
    text = f"Source,Target,Type / a,b,Directed / b,c,{cell}"
    with pytest.raises(ValueError, match="line 3, column Type does not say"):
        read(text)
    assert arcs_of(read(text, directed=True)[0]) == {"ab", "bc"}


def test_other_columns_by_their_names(read):
    text = "BID,refractive index,cell type / 0.5,1.33,1 / 2,1.5,2 / 3,1.5,1 / 2,1,1"
    assert read(text)[0].points.shape == (4, 2)
    assert read(text, coordinates=["cell type", "bid"])[0].points[0].tolist() == [1, 0.5]
    assert read("name,x,y / ,0,0 / ,1,0")[0].points.tolist() == [[0, 0], [1, 0]]
    with pytest.raises(ValueError, match="applies only to a table of points"):
        read("1 2", "g.edges", coordinates="1")


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("cell,a,b / 101,0.5,0.5 / 102,3,4 / 250,6.5,8.5 / 251,1,1", "cell looks like an id"),
        ("a,b,c,all / 1,2.5,3,6.5 / 2,2,2,6 / 1,1,0,2", "all holds sums"),
        ("a,b,X,c,Y / 1,2,3,4,5 / 2,2,2,6,1", "only X, Y were taken"),
    ],
)
def test_doubtful_columns_are_asked_about(read, text, doubt):
    with pytest.warns(UserWarning, match=f"{doubt}.*--coordinates"):
        read(text)
    assert read(text, coordinates=["a", "b"])[0].points.shape[1] == 2


def test_a_row_of_sums(read):
    with pytest.warns(UserWarning, match=r"left out line 6 \(Total\)"):
        (cloud,) = read(table("name,x,y", [*CLOUD, [10.5, 13]], [*"abcd", "Total"]))
    assert cloud.points.tolist() == CLOUD
    with pytest.warns(UserWarning, match=r"read line 6 \(Total\) as a point"):
        read(table("name,x,y", [*CLOUD, [2, 2]], [*"abcd", "Total"]))
    with pytest.warns(UserWarning, match="line 6 holds the sums"):
        read(table("x,y", [*CLOUD, [10.5, 13]]))
    with pytest.warns(UserWarning, match="line 302 holds the sums"):
        read(table("x,y", [[0.5, 1]] * 300 + [[150, 300]]))
    assert len(read("x,y / 0,0 / 1,0 / 0,1 / 1,1")[0]) == 4


def test_points_above_the_header_are_not_dropped(read):
    with pytest.raises(ValueError, match="line 1 looks like data above the header"):
        read("0.5,1 / x,y / 2,3 / 4,5")


def test_headers_of_two_rows_or_above_nothing(read):
    assert read(table("Details,Values, / cell_id,a,b", CLOUD[::-1], range(4)) + " / 9,0.5,1")[
        0
    ].points.shape == (5, 2)
    with pytest.raises(ValueError, match="line 2, column a holds 'mm'"):
        read("a,b / mm,mm / 0.5,1 / 1.5,2 / 2.5,3")
    with pytest.warns(UserWarning, match="only line was read as an edge"):
        read("cell_id,PC1,PC2")


def test_names_that_start_like_a_comment(read):
    (tags,) = read("source,target / #ai,#ml / #ml,1 / 1,2 / 2,3 / 3,4 / 4,#ai")
    assert nx.is_isomorphic(tags.to_networkx(), nx.cycle_graph(6))
    assert len(read("ann bob / #rain bob / cy #rain", "g.edges")[0]) == 4
    assert list(read("#rain bob {} / # a b {} / bob cy {}")[0].node_names) == ["#rain", "bob", "cy"]
    with pytest.warns(UserWarning, match="line 2 was taken for a comment; if '#rain' is a name"):
        read("ann bob / #rain bob / bob cy", "g.edges")
    assert len(read('ann bob / "#rain" bob / bob cy', "g.edges")[0]) == 4


@pytest.mark.parametrize("delimiter", " ,\t")
@pytest.mark.parametrize("data", [False, ["weight"], True])
def test_names_that_are_tuples(read, delimiter, data):
    grid = nx.grid_2d_graph(2, 3)
    nx.set_edge_attributes(grid, np.float64(2), "weight")
    text = "\n".join(nx.generate_edgelist(grid, delimiter, data))
    assert edges_of(read(text, "g.edges")[0]) == {frozenset(map(str, e)) for e in grid.edges}


def test_names_that_hold_spaces(read):
    with pytest.warns(UserWarning, match="edge from 'New' to 'York'"):
        read("source target weight / New York Boston / Boston Paris", "g.edges")
    with pytest.raises(ValueError, match="line 1 does not start with two names"):
        read("New York Boston {} / Boston Paris {}", "g.edges")
    assert len(read("New York\tBoston\t{} / Boston\tParis\t{}", "g.edges")[0]) == 3


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_other_encodings(tmp_path, encoding):
    (tmp_path / "edges.csv").write_text("from,to\r\nZoë,Åsa\r\n", encoding=encoding)
    (tmp_path / "nodes.csv").write_text("id,town\r\nZoë,Köln\r\nÅsa,Umeå\r\n", encoding=encoding)
    with pytest.raises(ValueError, match=f"not UTF-8.*--encoding {encoding}"):
        gromov.read(tmp_path)
    (graph,) = gromov.read(tmp_path, encoding=encoding, labels="town")
    assert (list(graph.node_names), graph.labels.tolist()) == (["Zoë", "Åsa"], ["Köln", "Umeå"])
    with pytest.raises(ValueError, match="encoding must be"):
        gromov.read(tmp_path, encoding="excel")
