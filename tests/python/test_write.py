import gzip
import json
import shutil
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from conftest import require_extra

import gromov
from gromov import Graph
from gromov.cli import main

DESTINATIONS = ["out.graphml", "out.graphml.gz", "out", "out.zip"]


def graphs(labels):
    rng = np.random.default_rng(0)

    def nodes():
        return {"features": rng.normal(size=(3, 2)), "labels": labels}

    return [
        Graph.from_edges([("a", "<b>"), ("<b>", "é")], lengths=[0.1, 0], name="x & y", **nodes()),
        Graph.from_edges([(0, 1)], size=3, directed=True, unreachable=7, name="d", **nodes()),
        Graph.from_edges([(0, 1), (2, 2)], structure="adjacency", name="a", **nodes()),
        Graph(rng.normal(size=(3, 3)), weights=[0.1, 0, 0.7], name="m", **nodes()),
        Graph(np.zeros((3, 3)), node_names=[(0, 1), "1", 1], name="z", **nodes()),
        Graph.from_points(rng.normal(size=(3, 4)), structure="chebyshev", name="p", **nodes()),
    ]


@pytest.mark.parametrize("name", DESTINATIONS)
@pytest.mark.parametrize(
    ("labels", "targets"),
    [(None, None), ([5, -1, 2**60], [*"uvuvuv"]), ([["C", 1], ["1", 2], [1, 2]], np.arange(6) / 7)],
)
def test_graphs_read_back_whole(tmp_path, name, labels, targets):
    gromov.write(graphs(None)[:1], tmp_path / name)
    gromov.write(graphs(labels), tmp_path / name, targets=targets)
    data = gromov.read(tmp_path / name)
    assert np.array_equal(data.targets, targets)
    for before, after in zip(graphs(labels), data, strict=True):
        assert (after.name, list(after.node_names)) == (before.name, list(before.node_names))
        for part in ("structure", "features", "labels", "weights", "points"):
            assert np.array_equal(getattr(after, part), getattr(before, part)), part
        assert (after.adjacency is None) == (before.adjacency is None)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_other_programs_read_the_output(tmp_path):
    path = Graph.from_edges([("a", "b"), ("b", "c")], labels=["C", "O", "C"])
    gromov.write(path, tmp_path / "g.graphml")
    assert dict(nx.read_graphml(tmp_path / "g.graphml").nodes("label")) == {
        "a": "C",
        "b": "O",
        "c": "C",
    }
    gromov.write([path, path], tmp_path / "D", targets=[3, 4])
    assert (tmp_path / "D/D_A.txt").read_text().startswith("1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n")
    (tmp_path / "D/D_gromov.json").unlink()
    assert gromov.read(tmp_path / "D").targets.tolist() == [3, 4]


def test_nothing_else_is_overwritten(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for path in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(ValueError, match="cannot write"):
            gromov.write(graphs(None), path)
    with pytest.raises(ValueError, match="as many columns of labels"):
        gromov.write(graphs(None) + graphs([1, 2, 3]), tmp_path / "D")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def zip_of(*names):
    def make(path):
        with zipfile.ZipFile(path, "a") as archive:
            for name in names:
                archive.writestr(name, "mine")

    return make


def with_a_picture(path):
    gromov.write(graphs(None), path)
    zip_of("out/photo.jpg")(path)


def with_an_attribute(path):
    gromov.write(graphs(None)[0], path)
    network = nx.read_graphml(path)
    nx.set_node_attributes(network, "mine", "note")
    nx.write_graphml(network, path)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("photos.zip", zip_of("a.jpg", "holiday/b.jpg")),
        ("MUTAG.ZIP", zip_of("MUTAG/MUTAG_A.txt", "MUTAG/MUTAG_graph_indicator.txt")),
        ("two.zip", zip_of("a/a_gromov.json", "b/b_gromov.json")),
        ("out.zip", with_a_picture),
        ("text.zip", lambda path: path.write_text("mine")),
        ("theirs.graphml", lambda path: nx.write_graphml(nx.path_graph(3), path)),
        ("edited.graphml", with_an_attribute),
        ("bytes.graphml", lambda path: path.write_bytes(b"\xff\0")),
        ("theirs.graphml.gz", lambda path: path.write_bytes(gzip.compress(b"<graphml/>"))),
        ("cut.graphml.gz", lambda path: path.write_bytes(gzip.compress(b"<graphml/>")[:-9])),
        ("notes", lambda path: path.write_text("mine")),
    ],
)
def test_a_file_that_gromov_did_not_write_is_kept(tmp_path, name, make):
    make(path := tmp_path / name)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"cannot write .*{name}"):
        gromov.write(graphs(None), path)
    assert path.read_bytes() == before and [*tmp_path.iterdir()] == [path]


@pytest.mark.parametrize("command", ["barycenter -o", "cluster -k 1 --centers"])
def test_commands_keep_an_unrelated_zip(tmp_path, capsys, command):
    gromov.write(graphs(None)[:2], tmp_path / "in.graphml")
    zip_of("a.jpg")(path := tmp_path / "photos.zip")
    assert main([*command.split(), str(path), str(tmp_path / "in.graphml")]) == 1
    assert "that gromov did not write" in capsys.readouterr().err
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == ["a.jpg"]


@pytest.mark.parametrize("release", ["release-0.1.0", "release-0.2.0"])
@pytest.mark.parametrize("name", ["graphs.graphml", "graphs.graphml.gz", "tu.zip", "tu"])
def test_what_a_release_wrote_is_replaced(tmp_path, release, name):
    old, path = Path(__file__).parent / "data" / release / name, tmp_path / f"renamed-{name}"
    (shutil.copytree if old.is_dir() else shutil.copyfile)(old, path)
    gromov.write(graphs(None)[:2], path)
    assert gromov.read(path).names == ["x & y", "d"]


@pytest.mark.parametrize("name", ["empty.graphml", "empty.zip"])
def test_an_empty_file_is_replaced(tmp_path, name):
    (tmp_path / name).touch()
    gromov.write(graphs(None), tmp_path / name)
    assert len(gromov.read(tmp_path / name)) == 6


def test_a_newer_version_is_refused(tmp_path):
    gromov.write(graphs(None), tmp_path / "D")
    (tmp_path / "D/D_gromov.json").write_text(json.dumps({"version": 3}))
    with pytest.raises(ValueError, match="format 3; upgrade"):
        gromov.read(tmp_path / "D")


@pytest.mark.parametrize("name", ["out.graphml", "out.zip"])
@pytest.mark.parametrize(
    "targets",
    [
        ["1.1", "1.10"],
        ["a", None],
        [None, 2],
        ["1", "nan"],
        [True, False],
        np.array([1, "1"], object),
    ],
)
def test_targets_and_labels_come_back_as_written(tmp_path, name, targets):
    gromov.write(graphs([" a ", "7", 7])[:2], tmp_path / name, targets=targets)
    data = gromov.read(tmp_path / name)
    assert [*map(repr, data.targets.tolist())] == [*map(repr, targets)]
    assert data[0].labels.tolist() == [" a ", "7", 7]


def test_graphml_grows_with_the_number_of_graphs(tmp_path):
    sizes = []
    for copies in (1, 20):
        gromov.write(graphs([1, "a", 2]) * copies, tmp_path / "g.graphml")
        sizes.append((tmp_path / "g.graphml").stat().st_size)
    assert sizes[1] < 20 * sizes[0]
    assert dict(nx.read_graphml(tmp_path / "g.graphml").nodes("label")) == {
        "a": 1,
        "<b>": "a",
        "é": 2,
    }


@pytest.mark.parametrize("name", ["graphs.graphml", "graphs.zip"])
def test_named_columns_still_pair_by_name(name, tmp_path):
    frame = require_extra("pandas").DataFrame({"u": [1, 2], "v": [3, 4]})
    graphs = [
        Graph.from_edges([(0, 1), (1, 0)], directed=True, labels=data, edge_labels=data)
        for data in (frame, frame[["v", "u"]])
    ]
    gromov.write(graphs, tmp_path / name)
    assert gromov.fused_gromov_wasserstein(*gromov.read(tmp_path / name)).cost == 0
