import csv
import io
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from conftest import require_extra

import gromov
from gromov.cli import main
from gromov.datasets import community_graphs

both_methods = pytest.mark.parametrize("method", ["k-means", "k-medoids"])


@pytest.fixture(autouse=True)
def graphs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graphs, kinds = community_graphs(9, communities=[1, 3, 5], sizes=[10, 15], link_probability=1)
    gromov.write(graphs, "graphs.zip", targets=kinds)
    return graphs


@pytest.fixture
def run(capsys):
    def run_cluster(arguments, code=0):
        assert main(["cluster", *arguments.split()]) == code
        return capsys.readouterr()

    return run_cluster


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@both_methods
def test_each_kind_gets_a_cluster(run, graphs, method):
    out, err = run(f"graphs.zip -k 3 --method {method}")
    rows = rows_of(out)
    assert [row["graph"] for row in rows] == [graph.name for graph in graphs]
    assert len({(row["cluster"], row["target"]) for row in rows}) == 3
    assert "clusters of 3, 3, 3 graphs" in err and "with the targets 1.000" in err


def test_medoids_are_saved_under_their_names_and_distances_lead_to_them(run, graphs):
    out, _ = run("graphs.zip -k 3 --method k-medoids --centers centers.zip -o clusters.csv")
    rows, centers = rows_of(Path("clusters.csv").read_text()), gromov.read("centers.zip")
    assert out == "" and centers.targets.tolist() == [0, 1, 2]
    assert set(centers.names) == {row["graph"] for row in rows if float(row["distance"]) == 0}
    distances = gromov.pairwise(graphs, centers, **gromov.pairwise(graphs).options).distance
    assert [int(row["cluster"]) for row in rows] == distances.argmin(axis=1).tolist()
    assert [float(row["distance"]) for row in rows] == distances.min(axis=1).tolist()


def test_centroids_are_saved_with_edges(run):
    run("graphs.zip -k 3 --size 10 --centers centers.graphml")
    centers = gromov.read("centers.graphml")
    assert centers.names == ["cluster 0", "cluster 1", "cluster 2"]
    assert [len(center) for center in centers] == [10, 10, 10]
    assert nx.is_isomorphic(centers[0].to_networkx(), nx.complete_graph(10))


@pytest.mark.parametrize("targets", [None, np.linspace(0, 1, 9)])
def test_only_classes_are_scored(run, graphs, targets):
    gromov.write(graphs, "other.zip", targets=targets)
    out, err = run("other.zip -k 2 --effort fast")
    assert ("target" in rows_of(out)[0]) == (targets is not None)
    assert "inertia" in err and "mutual" not in err


@pytest.mark.parametrize("k", [1, 3])
def test_the_map_names_the_graphs(run, k):
    require_extra("matplotlib")
    run(f"graphs.zip -k {k} --effort fast --plot map.svg")
    assert "graph 8" in Path("map.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-k 10", "n_clusters"),
        ("-k 10 --method k-medoids", "n_clusters"),
        ("-k 2 --method k-medoids --size 5", "--size does not apply"),
        ("-k 2 --q 3", "q = 2 (means) or q = 1 (medians)"),
        ("-k 2 --centers centers.csv", "must end in one of .graphml, .zip"),
        ("-k 2 --centers graphs.zip", "it is also an input"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(run, options, message):
    out, err = run(f"graphs.zip -o clusters.csv {options}", code=1)
    assert out == "" and err.count("\n") == 1 and message in err
    assert [path.name for path in Path().iterdir()] == ["graphs.zip"]


def test_centers_of_molecules_have_valid_valences(run):
    require_extra("rdkit")
    Path("m.smi").write_text("CC(C)(C)Cl\nFC(F)(F)CO\nOCC(O)CBr\nCC(=O)OC\n")
    run("m.smi -k 1 --preset chemistry --centers c.graphml")
    (center,) = gromov.read("c.graphml")
    bonds = np.zeros(len(center))
    orders = [{"single": 1, "double": 2}[kind] for kind in np.ravel(center.edge_labels)]
    np.add.at(bonds, center.edges, np.c_[orders])
    most = {"C": 4, "O": 2, "F": 1, "Cl": 1, "Br": 1}
    assert (bonds <= [most[element] for element in center.labels[:, 0]]).all()
    assert center.name == "cluster 0"
