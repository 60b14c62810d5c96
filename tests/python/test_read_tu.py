import pickle
import zipfile

import numpy as np
import pytest

import gromov

# The figures that TUDataset publishes, and the columns of labels and of attributes.
PUBLISHED = {
    "MUTAG": (188, 2, 17.93, 19.79, 1, 0),
    "NCI1": (4110, 2, 29.87, 32.30, 1, 0),
    "ENZYMES": (600, 6, 32.63, 62.14, 1, 18),
    "Cuneiform": (267, 30, 21.27, 44.80, 2, 3),
    "IMDB-BINARY": (1000, 2, 19.77, 96.53, 0, 0),
}


def columns(values):
    return 0 if values is None else values[0].size


@pytest.mark.parametrize("name", PUBLISHED)
def test_real_datasets_have_their_published_figures(data_dir, name):
    data = gromov.read(data_dir / "tu" / f"{name}.zip")
    assert (
        len(data),
        len(set(data.targets)),
        round(np.mean([len(graph) for graph in data]), 2),
        round(np.mean([graph.adjacency.nnz / 2 for graph in data]), 2),
        columns(data[0].labels),
        columns(data[0].features),
    ) == PUBLISHED[name]


FILES = {
    "A": "1, 2\n2, 1\n2, 3\n3, 2\n3, 2\n5, 6\n6, 5\n",
    "graph_indicator": "1\n1\n1\n2\n3\n3\n",
    "graph_labels": "-1\n1\n7\n",
    "node_labels": "0\n1\n0\n2\n1\n1\n",
    "node_attributes": "0.5, 1\n1.5, 2\n2.5, 3\n3.5, 4\n4.5, 5\n5.5, 6\n",
}


def folder(tmp_path, **changes):
    for part, text in (FILES | changes).items():
        if text is not None:
            (tmp_path / f"D_{part}.txt").write_text(text)
    return tmp_path


def check(data):
    assert data.targets.tolist() == [-1, 1, 7]
    assert [graph.structure.tolist() for graph in data] == [
        [[0, 1, 2], [1, 0, 1], [2, 1, 0]],
        [[0]],
        [[0, 1], [1, 0]],
    ]
    assert [graph.labels.tolist() for graph in data] == [[0, 1, 0], [2], [1, 1]]
    assert data[2].features.tolist() == [[4.5, 5], [5.5, 6]]


def test_folder(tmp_path):
    data = gromov.read(folder(tmp_path))
    check(data)
    assert data.names == ["D_1", "D_2", "D_3"]
    assert gromov.read(tmp_path, features=[])[0].features is None


@pytest.mark.parametrize("prefix", ["", "D/", "./a/b/", "/D/raw/", "D\\", "../"])
def test_zip_with_odd_member_paths(tmp_path, prefix):
    with zipfile.ZipFile(tmp_path / "d.ZIP", "w") as archive:
        archive.writestr("__MACOSX/D/._D_A.txt", b"\0\5")
        for part, text in FILES.items():
            archive.writestr(f"{prefix}D_{part}.txt", "\ufeff" + text.replace("\n", "\r\n"))
    check(gromov.read(tmp_path / "d.ZIP"))


def test_tables_saved_by_a_spreadsheet(tmp_path):
    changes = {part: text.replace(", ", ";").replace(".", ",") for part, text in FILES.items()}
    check(gromov.read(folder(tmp_path, **changes)))


def test_graph_ids_without_nodes_keep_targets_aligned(tmp_path):
    folder(tmp_path, graph_indicator="1\n1\n1\n3\n4\n4\n", graph_labels="-1\n99\n1\n7\n98\n")
    with pytest.warns(UserWarning, match="no nodes.*2, 5"):
        data = gromov.read(tmp_path)
    check(data)
    assert data.names == ["D_1", "D_3", "D_4"]


def test_no_edges_and_real_targets(tmp_path):
    data = gromov.read(folder(tmp_path, A="", graph_labels=None, graph_attributes="0.5\n1\n2\n"))
    assert data.targets.tolist() == [0.5, 1, 2]
    assert data[0].adjacency.nnz == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": None}, "D_A.txt is missing"),
        ({"graph_indicator": None}, "D_graph_indicator.txt is missing"),
        ({"A": "0, 1\n"}, "outside 1 to 6"),
        ({"A": "3, 4\n"}, r"\(3, 4\) joins two graphs"),
        ({"A": "1, 2\n2, x\n"}, "D_A.txt: line 2, column 2 holds 'x'"),
        ({"node_labels": "1\n"}, "D_node_labels.txt has 1 rows for 6 nodes"),
        ({"graph_labels": "1\n"}, "has 1 rows for 3 graphs"),
        ({"node_attributes": "1\n2\n3\nnan\n5\n6\n"}, "D_2.*NaN"),
    ],
)
def test_damage_is_named(tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        gromov.read(folder(tmp_path, **changes))


def test_selecting_from_a_dataset_keeps_targets_aligned(tmp_path):
    data = gromov.read(folder(tmp_path))
    assert data["D_2"] is data[1] is data[np.int64(-2)]
    for part in (
        data[1:],
        data[[1, 2]],
        data[data.targets > 0],
        pickle.loads(pickle.dumps(data[1:])),
    ):
        assert (part.names, part.targets.tolist()) == (["D_2", "D_3"], [1, 7])
