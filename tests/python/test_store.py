import errno
import json
import pickle
import shutil
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from conftest import require_extra
from reference import random_graph
from stores import assert_same_bits, contents, mixed_graphs, snapshot, stop_after, use_tiles_of

import gromov
import gromov._tiled.threads
from gromov import Graph, pairwise
from gromov._solve.options import Options
from gromov._tiled.job import Job
from gromov._tiled.reuse import stored_options, stored_pairwise
from gromov._tiled.store import Store

zarr = require_extra("zarr")

VERSION_1 = Path(__file__).parent / "data" / "version-1.zarr"


@pytest.fixture
def out(tmp_path, monkeypatch):
    use_tiles_of(monkeypatch, 4)
    return tmp_path / "run.zarr"


@pytest.fixture
def solved(monkeypatch):
    """Grows by one for each tile that is solved."""
    calls = []
    solve = gromov._tiled.threads.solve_tile
    monkeypatch.setattr(
        gromov._tiled.threads, "solve_tile", lambda *given: calls.append(1) or solve(*given)
    )
    return calls


def interrupt(graphs, out, tiles=2):
    with pytest.raises(KeyboardInterrupt):
        pairwise(graphs, out=out, progress=stop_after(tiles))


def change_attributes(out, **changes):
    metadata = json.loads((out / "zarr.json").read_text())
    metadata["attributes"] |= changes
    (out / "zarr.json").write_text(json.dumps(metadata))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"q": 1, "alpha": 0.2, "feature_power": 3},
        {"effort": "thorough", "seed": 2**64 - 1},
        {"effort": "fast", "max_iterations": 1},
        {"mass": 0.7},
        {"semirelaxed": True},
        {"regularization": 0.5, "effort": "fast"},
    ],
)
def test_tiles_have_the_bits_of_the_whole_matrix(out, options):
    graphs = mixed_graphs()
    assert_same_bits(pairwise(iter(graphs), out=out, **options), pairwise(graphs, **options))


def test_two_lists_and_an_asymmetric_loss(out):
    graphs = mixed_graphs(20)[::4]
    expected = pairwise(graphs, loss="kl")
    assert (expected.cost != expected.cost.T).any()
    assert_same_bits(pairwise(graphs, loss="kl", out=out), expected)
    others = mixed_graphs(9, seed=1)
    assert_same_bits(pairwise(graphs, others, out=f"{out}2"), pairwise(graphs, others))


def test_the_metric_is_chosen_from_all_graphs_and_not_from_a_tile(out):
    rng = np.random.default_rng(0)
    both = [
        Graph.from_points(
            rng.random((6, 2)), features=rng.random(6), labels=rng.choice([*"abc"], 6)
        )
        for _ in range(5)
    ]
    graphs = [*both, Graph([[0]], labels=["a"])]
    assert_same_bits(pairwise(graphs, out=out), pairwise(graphs))
    assert stored_options(out)["feature_metric"] == "hamming"


def test_bad_input_leaves_no_store(out):
    graphs = mixed_graphs(data=None)
    with pytest.raises(ValueError, match=r"graphs\[0\] has no labels"):
        pairwise([*graphs, Graph([[0]], labels=[1])], out=out)
    with pytest.raises(ValueError, match="others is empty"):
        pairwise(graphs, [], out=out)
    with pytest.raises(ValueError, match="n_jobs"):
        pairwise(graphs, out=out, n_jobs=0)
    with pytest.raises(MemoryError, match="GiB"):
        pairwise([Graph.from_edges([], size=10**6)] * 2, out=out, method="dense")
    with pytest.raises(ValueError, match="there is no folder"):
        pairwise(graphs, out=out / "deeper.zarr")
    with pytest.raises(TypeError, match="out must be the path"):
        pairwise(graphs, out=np.zeros((10, 10)))
    assert not any(out.parent.iterdir())


def test_a_missing_extra_is_named(out, monkeypatch):
    monkeypatch.setitem(sys.modules, "zarr", None)
    with pytest.raises(ImportError, match=r"pip install zarr$"):
        pairwise(mixed_graphs(), out=out)


def test_zarr_alone_reads_the_store(out):
    graphs = [graph._replace(name=f"=ü\udcff {k}") for k, graph in enumerate(mixed_graphs())]
    pairwise(graphs, out=out, q=np.float32(1.5), seed=np.int8(3))
    group = zarr.open_group(out, mode="r")
    expected = pairwise(graphs, q=1.5, seed=3)
    for field in ("cost", "distance", "converged"):
        np.testing.assert_array_equal(group[field][:], getattr(expected, field), strict=True)
    assert group.attrs["version"] == 1
    assert group.attrs["graphs"]["names"] == [graph.name for graph in graphs]
    assert_same_bits(pairwise(graphs, **group.attrs["options"]), expected)


def test_a_run_continues_where_it_stopped_and_ends_with_the_same_files(out, solved, monkeypatch):
    graphs, unbroken = mixed_graphs(), out.with_name("unbroken.zarr")
    pairwise(graphs, out=unbroken)
    interrupt(graphs, out)
    (next(out.glob("cost/c/*")) / "0.1234.partial").write_bytes(b"what a killed run leaves")
    use_tiles_of(monkeypatch, 3)  # The store's own tiles hold.
    solved.clear()
    reports = []
    pairwise(graphs, out=out, n_jobs=1, progress=lambda *report: reports.append(report))
    assert len(solved) == 6 - 2
    assert reports[0][0] > 0 and reports[-1] == (55, 55)
    assert contents(out) == contents(unbroken)


def test_a_finished_store_is_only_read(out, solved):
    graphs = mixed_graphs()
    alpha = pairwise(graphs, out=out).alpha
    before = snapshot(out)
    spelt_out = pairwise(graphs, out=out, alpha=alpha, feature_metric="hamming", feature_power=2.0)
    assert_same_bits(spelt_out, pairwise(graphs))
    assert len(solved) == 6 and snapshot(out) == before


def test_ctrl_c_cancels_the_tiles_that_run(out):
    rng = np.random.default_rng(0)
    endless = [random_graph(rng, 700) for _ in range(8)]
    graphs = [Graph([[0]], features=[[0, 0]])] * 4 + endless
    with pytest.raises(KeyboardInterrupt):
        pairwise(graphs, out=out, effort="thorough", q=1.5, n_jobs=2, progress=stop_after(1))
    assert not any(thread.name.startswith("gromov") for thread in threading.enumerate())


def test_an_unfinished_tile_is_never_read_as_zeros(out):
    graphs = mixed_graphs()
    interrupt(graphs, out)
    group, expected = zarr.open_group(out, mode="r"), pairwise(graphs)
    finished = ~np.isnan(group["cost"][:])
    assert 0 < finished.sum() < finished.size
    assert np.isnan(group["distance"][:][~finished]).all()
    np.testing.assert_array_equal(group["cost"][:][finished], expected.cost[finished])
    np.testing.assert_array_equal(group["converged"][:], finished)


@pytest.mark.parametrize(
    ("chunk", "damage"),
    [
        ("cost/c/2/2", lambda data: data[:-9] + bytes(9)),
        ("distance/c/0/2", lambda data: b""),
        ("converged/c/1/0", None),
        ("converged/c/1/1", lambda data: bytes(len(data))),
    ],
)
def test_a_lost_or_damaged_chunk_is_computed_again(out, solved, chunk, damage):
    graphs = mixed_graphs()
    pairwise(graphs, out=out)
    whole = contents(out)
    (out / chunk).unlink()
    if damage:
        (out / chunk).write_bytes(damage(whole[chunk]))
    pairwise(graphs, out=out)
    assert len(solved) == 6 + 1 and contents(out) == whole


@pytest.mark.parametrize("tiles", [None, 2])
def test_a_full_disk_loses_nothing(out, tiles):
    """A limit on the size of files makes writes fail halfway, as a full disk does."""
    resource = pytest.importorskip("resource")
    graphs, limits = mixed_graphs(), resource.getrlimit(resource.RLIMIT_FSIZE)
    reports = []

    def fill_disk(*report):
        reports.append(report)
        if tiles is None or len(reports) > tiles:
            resource.setrlimit(resource.RLIMIT_FSIZE, (40, limits[1]))

    with pytest.raises(OSError) as raised:
        try:
            if tiles is None:
                fill_disk()
            pairwise(graphs, out=out, progress=fill_disk)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (raised.value.errno, raised.value.filename) == (errno.EFBIG, str(out))
    assert list(out.parent.iterdir()) == ([out] if tiles else [])
    if tiles:
        assert np.isfinite(zarr.open_array(out / "cost")[:]).sum() >= reports[-1][0] > 0
    assert_same_bits(pairwise(graphs, out=out), pairwise(graphs))


@pytest.mark.parametrize("is_finished", [False, True])
def test_other_inputs_or_options_are_refused_untouched(out, is_finished):
    def path_graph(edges=((0, 1), (1, 2)), **keywords):
        return [*mixed_graphs(), Graph.from_edges(edges, **{"labels": [[1, 0]] * 3} | keywords)]

    graphs = path_graph()
    pairwise(graphs, out=out) if is_finished else interrupt(graphs, out)
    before = snapshot(out.parent)
    differ = "the graphs differ in"
    for given, options, message in [
        (graphs[:-1], {}, "11 graphs, not 10"),
        (graphs[::-1], {}, differ),
        (graphs, {"others": graphs}, "one list of graphs, not two"),
        (path_graph(name="x"), {}, r"graphs\[10\] is named '10', not 'x'"),
        (path_graph([(0, 1), (0, 2)]), {}, differ),
        (path_graph(lengths=[1, 1 + 1e-15]), {}, differ),
        (path_graph(directed=True), {}, differ),
        (path_graph(unreachable=9), {}, differ),
        (path_graph(structure="adjacency"), {}, differ),
        (path_graph(labels=[[1, 1]] * 3), {}, differ),
        (path_graph(features=[1, 2, 3]), {}, differ),
        (path_graph(weights=[1, 2, 3]), {}, differ),
        (graphs, {"alpha": 0.25}, r"alpha = 0.3\d+, not 0.25"),
        (graphs, {"q": 1}, "q = 2.0, not 1.0"),
        (graphs, {"feature_power": 1}, "feature_power = 2.0, not 1.0"),
        (graphs, {"effort": "fast"}, "effort = 'balanced', not 'fast'"),
        (graphs, {"seed": 1, "max_iterations": 5}, "seed = 0, not 1; max_iterations"),
        (graphs, {"mass": 0.5}, "mass = 1.0, not 0.5"),
        (graphs, {"semirelaxed": True}, "semirelaxed = False, not True"),
        (graphs, {"loss": "kl"}, "loss = 'power', not 'kl'"),
        (graphs, {"regularization": 1}, "regularization = 0.0, not 1"),
    ]:
        with pytest.raises(ValueError, match=message):
            pairwise(given, out=out, **options)
    assert snapshot(out.parent) == before
    pairwise(path_graph([(2, 1), (0, 1)]), out=out)  # The order of edges is no difference.


def test_what_is_not_a_store_is_left_alone(tmp_path):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "notes").write_text("mine")
    zarr.create_group(tmp_path / "group", attributes={"version": 1})
    before = snapshot(tmp_path)
    for name in ("file", "folder", "group"):
        with pytest.raises(ValueError, match="is not a store of gromov's"):
            pairwise(mixed_graphs(), out=tmp_path / name)
    assert snapshot(tmp_path) == before
    (tmp_path / "empty").mkdir()
    assert pairwise(mixed_graphs(), out=tmp_path / "empty").cost.shape == (10, 10)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda out: change_attributes(out, version=2), "format 2; upgrade gromov"),
        (lambda out: shutil.rmtree(out / "distance"), "is damaged"),
        (lambda out: (out / "cost" / "zarr.json").write_text(""), "is damaged"),
    ],
)
def test_a_store_that_cannot_be_continued_says_why(out, change, message):
    interrupt(mixed_graphs(), out)
    change(out)
    before = snapshot(out)
    with pytest.raises(ValueError, match=message):
        pairwise(mixed_graphs(), out=out)
    assert snapshot(out) == before


def test_another_release_continues_a_store_and_says_so_once(out, solved):
    graphs = mixed_graphs()
    interrupt(graphs, out)
    change_attributes(out, gromov_version="0.1.0")
    with pytest.warns(UserWarning, match="begun by gromov 0.1.0, and its tiles are kept"):
        interrupt(graphs, out, tiles=1)
    solved.clear()
    with warnings.catch_warnings(action="error"):
        assert_same_bits(pairwise(graphs, out=out), pairwise(graphs))
    assert len(solved) == 6 - 3
    attributes = zarr.open_group(out, mode="r").attrs
    assert attributes["gromov_version"] == "0.1.0"
    assert attributes["continued_by"] == [gromov.__version__]


def test_an_option_of_a_later_release_is_a_difference(out):
    pairwise(mixed_graphs(), out=out)
    change_attributes(out, options=stored_options(out) | {"novelty": 3})
    with pytest.raises(ValueError, match="novelty = 3"):
        pairwise(mixed_graphs(), out=out)


@pytest.mark.filterwarnings("ignore:another run is writing")
@pytest.mark.parametrize("second_alpha", [0.5, 1])
def test_two_runs_create_one_store(out, solved, monkeypatch, second_alpha):
    graphs, both_found_none, create = mixed_graphs(), threading.Barrier(2), Store.create
    monkeypatch.setattr(Store, "create", lambda *given: (both_found_none.wait(20), create(*given)))
    with ThreadPoolExecutor(2) as pool:
        runs = [(pool.submit(pairwise, graphs, out=out, alpha=a), a) for a in (0.5, second_alpha)]
    refusals = [str(run.exception()) for run, _ in runs if run.exception()]
    assert ["other options: alpha" in text for text in refusals] == [True] * (second_alpha == 1)
    for run, alpha in runs:
        if not run.exception():
            assert_same_bits(run.result(), pairwise(graphs, alpha=alpha))
    assert len(solved) == 6 and list(out.parent.iterdir()) == [out]


def test_the_next_run_clears_what_a_kill_during_creation_left(out):
    script = (
        "import gromov, os, sys\n"
        "os.fsync = lambda file: os.kill(os.getpid(), 9)\n"
        "gromov.pairwise([gromov.Graph([[0]])], out=sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, out]).returncode == -9
    assert not out.exists() and any(out.parent.iterdir())
    pairwise(mixed_graphs(), out=out)
    assert list(out.parent.iterdir()) == [out]


def test_a_store_that_is_being_created_is_not_cleared(out, monkeypatch):
    def create_another(file):
        monkeypatch.undo()
        pairwise(mixed_graphs(3), out=out.with_name("other.zarr"))

    monkeypatch.setattr("os.fsync", create_another)
    assert pairwise(mixed_graphs(), out=out).cost.shape == (10, 10)
    assert sorted(path.name for path in out.parent.iterdir()) == ["other.zarr", "run.zarr"]


def test_a_run_waits_for_the_one_that_is_writing(out, solved, monkeypatch):
    graphs, is_waiting, second = mixed_graphs(), threading.Event(), []
    monkeypatch.setattr("gromov._tiled.store.warnings", Mock(warn=lambda *_, **k: is_waiting.set()))

    def start_another(done, total):
        if not second:
            second.append(pool.submit(pairwise, graphs, out=out))
            second[0].add_done_callback(lambda _: is_waiting.set())
            is_waiting.wait()
            assert not solved

    with ThreadPoolExecutor(1) as pool:
        first = pairwise(graphs, out=out, progress=start_another)
    assert_same_bits(second[0].result(), first)
    assert len(solved) == 6
    with warnings.catch_warnings(action="error"):
        assert sorted(zarr.open_group(out, mode="r")) == ["converged", "cost", "distance"]


@pytest.mark.skipif(sys.platform == "win32", reason="it replaces a function of POSIX")
def test_a_file_system_without_locks_takes_a_store(out, monkeypatch):
    monkeypatch.setattr("fcntl.flock", Mock(side_effect=OSError(errno.ENOSYS, "no locks")))
    assert_same_bits(pairwise(mixed_graphs(), out=out), pairwise(mixed_graphs()))


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(tmp_path)
    graphs = mixed_graphs(4)
    pairwise(graphs, out="~/run.zarr", alpha=0.25)
    gromov.GraphKMedoids(2, store="~/run.zarr").fit(graphs)
    gromov.GraphKMedoids(2, store="~/matrices").fit(graphs)
    assert list(tmp_path.iterdir()) == [home]
    assert sorted(path.name for path in home.iterdir()) == ["matrices", "run.zarr"]


@pytest.mark.parametrize("name", ["graphs.graphml", "graphs.zip", "graphs"])
def test_a_full_disk_is_blamed_on_the_file_that_is_written(tmp_path, name):
    resource = pytest.importorskip("resource")
    graphs, limits = mixed_graphs(), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError) as raised:
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (40, limits[1]))
            gromov.write(graphs, tmp_path / name)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (raised.value.errno, raised.value.filename) == (errno.EFBIG, str(tmp_path / name))
    assert not any(tmp_path.iterdir())


def test_a_result_never_reads_another_run(out):
    graphs = mixed_graphs()
    result = pairwise(graphs, out=out)
    copy = pickle.dumps(pairwise(graphs, out=out))
    (out / "converged" / "c" / "0" / "0").unlink()
    with pytest.raises(ValueError, match="is unfinished"):
        result.converged.all()
    shutil.rmtree(out)
    pairwise(graphs, out=out, alpha=1)
    with pytest.raises(ValueError, match="other options"):
        result.cost.sum()
    assert_same_bits(pickle.loads(copy), pairwise(graphs))


@pytest.mark.parametrize(
    ("rows", "columns", "nodes"), [(1, 1, 1), (4000, None, 30), (3, 50_000, 30), (90, None, 3000)]
)
def test_tiles_cover_the_matrix_once_and_are_neither_few_nor_countless(rows, columns, nodes):
    graph = Graph.from_edges([], size=nodes)
    others = columns and [graph] * columns
    grid = Job([graph] * rows, others, Options(), columns is None).grid()
    covered = np.zeros(grid.shape, np.int8)
    for tile in grid.tiles():
        for image in grid.images(tile):
            covered[grid.cells(image)] += 1
    assert (covered == 1).all()
    assert min(rows, 16) <= len(list(grid.tiles())) <= 5000


def test_a_folder_keeps_a_store_for_each_matrix(tmp_path, solved):
    graphs, folder = mixed_graphs(), tmp_path / "matrices"
    for alpha, q in [(0.5, 2), (1, 2), (None, 2.0), (1.0, 2.0)]:
        found = stored_pairwise(folder, graphs, alpha=alpha, q=q, n_jobs=1)
        assert_same_bits(found, pairwise(graphs, alpha=alpha))
    assert len(solved) == len(list(folder.iterdir())) == 2
    store = next(folder.glob("alpha-1-*"))
    assert_same_bits(stored_pairwise(store, graphs, **stored_options(store)), found)
    with pytest.raises(ValueError, match="other options"):
        stored_pairwise(store, graphs, alpha=0.5)


def version_1_graphs():
    """Of the committed store: one of each kind that the fingerprint tells apart. Do not change."""
    ring = [(k, (k + 1) % 5) for k in range(5)]
    return [
        Graph.from_edges(ring, labels=[*"CCNCO"], name="ring"),
        Graph.from_edges(ring[:3], lengths=[1, 2, 3], size=5, unreachable=7, labels=[*"CCNCO"]),
        Graph.from_edges(ring, directed=True, structure="adjacency", labels=range(5)),
        Graph.from_points([[k, k * k] for k in range(4)], labels=[*"CNNO"], features=range(4)),
        Graph([[0, 3], [3, 0]], labels=[*"CO"], weights=[1, 3], name="pair"),
    ]


def test_a_store_of_version_1_opens(tmp_path, solved, monkeypatch):
    monkeypatch.setattr("gromov._base.version.__version__", "99.0")
    out = shutil.copytree(VERSION_1, tmp_path / "old.zarr")
    graphs = version_1_graphs()
    result = pairwise(graphs, out=out, alpha=0.75)
    assert not solved and contents(out) == contents(VERSION_1)
    # A later solver may find lower costs, but none below the bound.
    bounds = [[gromov.lower_bound(g, h, alpha=0.75) for h in graphs] for g in graphs]
    assert (result.cost >= np.array(bounds) - 1e-12).all() and result.converged.all()
    np.testing.assert_array_equal(result.cost, zarr.open_array(VERSION_1 / "cost", mode="r")[:])
    np.testing.assert_allclose(result.distance**2, result.cost)


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_store_with_nodes_1_apart_for_lack_of_edges_stays_so(tmp_path, monkeypatch, is_finished):
    """Up to 0.2.0 that was the default, and was stored as None."""
    graphs = [Graph.from_edges([], size=3), Graph.from_edges([(0, 1), (1, 2), (2, 0)])]
    state, earlier = graphs[0].__getstate__(), Graph.__new__(Graph)
    state["source"]["unreachable"] = None
    earlier.__setstate__(state)
    use_tiles_of(monkeypatch, 1)
    out = tmp_path / "old.zarr"
    pairwise([earlier, graphs[1]], out=out)
    if not is_finished:
        (out / "cost/c/0/1").unlink()
    with pytest.warns(UserWarning, match="without edges are 1 apart"):
        assert pairwise(graphs, out=out).cost.tolist() == [[0, 0], [0, 0]]
    with pytest.raises(ValueError, match="other inputs"):
        pairwise([Graph.from_edges([], size=4), graphs[1]], out=out)
    for _ in range(2):
        assert pairwise(graphs, out=tmp_path / "new.zarr").cost[0, 1] == pytest.approx(2 / 3)
