"""What a release stored opens. Additions and better plans pass."""

import json
import pickle
import shutil
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import frozen
import numpy as np
import pytest
from conftest import require_extra
from sklearn.base import clone
from sklearn.exceptions import InconsistentVersionWarning
from stores import contents

import gromov

RELEASES = sorted((Path(__file__).parent / "data").glob("release-*"))
with_edge_data = pytest.mark.parametrize(
    "release", RELEASES[1:], ids=lambda folder: folder.name, indirect=True
)


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path):
    """A copy of a release's folder."""
    return shutil.copytree(request.param, tmp_path / request.param.name)


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text())


def assert_holds(found, expected, place):
    """Equal, but for further keys."""
    if isinstance(expected, dict):
        assert found.keys() >= expected.keys(), place
        for key in expected:
            assert_holds(found[key], expected[key], f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for k, item in enumerate(expected):
            assert_holds(found[k], item, f"{place}[{k}]")
    else:
        assert found == expected, place


def unpickled(release, name="objects"):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InconsistentVersionWarning)
        return pickle.loads((release / f"{name}.pickle").read_bytes())


def test_there_are_releases_to_check():
    assert [folder.name for folder in RELEASES[:2]] == ["release-0.1.0", "release-0.2.0"]


def test_json_output_keeps_its_fields(release):
    for command, fields in recorded(release, "json-fields").items():
        assert_holds(frozen.json_fields(command), fields, command)


def test_pickles_load_whole(release):
    assert_holds(frozen.content(unpickled(release)), recorded(release, "objects"), "objects")


def test_pickles_load_before_gromov_is_imported():
    for module, name in [("gromov._result", "Result"), ("gromov.io._dataset", "Dataset")]:
        script = f"import pickle; print(pickle.loads(b'c{module}\\n{name}\\n.').__name__)"
        assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == name


def test_unpickled_objects_work(release):
    objects, data = unpickled(release), frozen.two_classes()
    for name, value in objects.items():
        assert repr(value)
        assert frozen.content(pickle.loads(pickle.dumps(value))) == frozen.content(value), name
    for name, graph in frozen.graph_kinds().items():
        assert gromov.fused_gromov_wasserstein(objects[name], graph).cost < 1e-12
    assert objects["fgw"].optimal is objects["match"].optimal is False
    assert objects["dataset"]["star7"] is objects["dataset"][4]
    assert objects["dataset"][3:].targets.tolist() == ["star"] * 3
    assert objects["svc"].predict(data).tolist() == data.targets.tolist()
    for name in ("k-means", "k-medoids"):
        assert objects[name].predict(data).tolist() == [0, 0, 0, 1, 1, 1]
    for name in ("svc", "k-means", "k-medoids"):
        assert clone(objects[name]).get_params() == objects[name].get_params()


@pytest.mark.parametrize("name", frozen.GRAPH_FILES)
def test_written_graphs_are_read_whole(release, name):
    found = frozen.content(gromov.read(release / name))
    assert_holds(found, recorded(release, "files")[name], name)


@with_edge_data
@pytest.mark.parametrize("name", frozen.BONDED_FILES)
def test_written_edge_data_is_read_whole(release, name):
    found = frozen.content(gromov.read(release / name))
    assert_holds(found, recorded(release, "bonded-files")[name], name)


@with_edge_data
def test_pickles_with_edge_data_load_whole_and_give_their_answers(release):
    objects = unpickled(release, "bonded")
    assert_holds(frozen.content(objects), recorded(release, "bonded"), "bonded")
    for name, graph in frozen.bonded_kinds().items():
        assert gromov.fused_gromov_wasserstein(objects[name], graph).cost < 1e-12
    expected = recorded(release, "answers")
    for name, found in frozen.answers(objects).items():
        np.testing.assert_allclose(found, expected[name], rtol=0.05, atol=1e-9, err_msg=name)


@with_edge_data
def test_pickled_molecules_remember_how_they_were_read(release):
    require_extra("rdkit")
    objects = unpickled(release, "bonded")
    assert objects["index"].nearest("OCCCCC", 1).indices.tolist() == [[4]]
    assert gromov.nearest("CCO", [objects["molecule"]], 1).cost.tolist() == [[0]]


@with_edge_data
@pytest.mark.filterwarnings("error")
def test_a_store_with_edge_data_and_a_penalty_is_loaded(release):
    require_extra("zarr")
    before, graphs = contents(release), list(frozen.bonded_kinds().values())
    result = gromov.pairwise(graphs, out=release / "bonded.zarr", **frozen.BONDED_OPTIONS)
    assert_holds(frozen.content(result), recorded(release, "bonded")["stored pairwise"], "result")
    assert contents(release) == before


@pytest.mark.filterwarnings("error")
def test_a_finished_store_is_loaded_and_not_changed(release):
    require_extra("zarr")
    before, graphs = contents(release), list(frozen.graph_kinds().values())
    result = gromov.pairwise(graphs[:3], graphs, mass=0.8, out=release / "finished.zarr")
    assert_holds(frozen.content(result), recorded(release, "objects")["stored pairwise"], "result")
    assert contents(release) == before


def test_a_folder_of_stores_is_reused(release, monkeypatch):
    require_extra("zarr")
    before = contents(release)
    # With the upgrade step for a folder of stores: k-medoids had this α by default.
    monkeypatch.setattr(gromov, "GraphKMedoids", partial(gromov.GraphKMedoids, alpha=0.5))
    frozen.fit_with_folder(release / "matrices")
    assert contents(release) == before


def test_an_unfinished_store_is_continued(release):
    zarr = require_extra("zarr")
    out, graphs = release / "unfinished.zarr", list(frozen.graph_kinds().values())
    old = zarr.open_array(out / "cost", mode="r")[:]
    kept = ~np.isnan(old)
    assert kept.any() and not kept.all()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* was begun by gromov")
        cost = gromov.pairwise(graphs, out=out).cost
    np.testing.assert_array_equal(
        cost, np.where(kept, old, gromov.pairwise(graphs, alpha=0.5).cost)
    )
