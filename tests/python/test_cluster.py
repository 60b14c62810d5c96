"""Real `dask scheduler` and `dask worker` processes, which listen on loopback only."""

import json
import os
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
from conftest import require_extra
from stores import assert_same_bits, contents, mixed_graphs, stop_after, use_tiles_of

import gromov
from gromov import Graph, pairwise
from gromov.cli import main

distributed = require_extra("distributed")
zarr = require_extra("zarr")

# Dask serves HTTP even without a dashboard, so that address is given too.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.workers = []

    def start(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._dask("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False, timeout=60)

    def add_worker(self):
        options = "--nthreads", "1", "--no-nanny", "--local-directory", self.folder
        self.workers.append(self._dask("worker", self.address, *options))

    def scale_to(self, count):
        while len(self.workers) < count:
            self.add_worker()
        wait_until(lambda: len(self.client.nthreads()) == count)

    def kill_worker(self):
        worker = self.workers.pop(0)
        worker.kill()
        worker.wait()

    def _dask(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        # By default Dask waits 30 s for a killed worker to answer.
        environment = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}
        self.processes.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
        return self.processes[-1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("dask"))
    try:
        cluster.start()
        with cluster.client:
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture
def client(cluster, monkeypatch):
    use_tiles_of(monkeypatch, 4)
    cluster.scale_to(max(1, len(cluster.workers)))
    return cluster.client


def assert_nothing_is_left(client):
    wait_until(
        lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)) == 0
    )


@pytest.mark.parametrize("options", [{}, {"semirelaxed": True}, {"max_iterations": 1}])
def test_the_bits_of_a_local_run(client, options):
    graphs, others = mixed_graphs(), mixed_graphs(6, seed=1)
    for lists in [(graphs,), (graphs, others)]:
        assert_same_bits(pairwise(*lists, client=client, **options), pairwise(*lists, **options))
    assert_nothing_is_left(client)


def test_each_graph_is_sent_once(client, monkeypatch):
    sent = []
    get_state = Graph.__getstate__
    monkeypatch.setattr(Graph, "__getstate__", lambda graph: sent.append(graph) or get_state(graph))
    graphs = mixed_graphs()
    pairwise(graphs, client=client)
    assert sent == graphs


def test_threads_and_a_cluster_continue_each_other(client, tmp_path):
    graphs, out = mixed_graphs(), tmp_path / "run.zarr"
    for place in (client, None):
        with pytest.raises(KeyboardInterrupt):
            pairwise(graphs, out=out, client=place, progress=stop_after(2))
        assert_nothing_is_left(client)
    pairwise(graphs, out=out, client=client)
    pairwise(graphs, out=tmp_path / "local.zarr")
    assert contents(out) == contents(tmp_path / "local.zarr")


def test_errors_on_workers_reach_the_caller(client, monkeypatch):
    with pytest.raises(ValueError, match="graph 'huge' has a structure value"):
        pairwise([Graph([[0]]), Graph([[1e200]], name="huge")], client=client)
    monkeypatch.setattr("gromov._base.version.__version__", "0.0.1")
    with pytest.raises(ValueError, match=r"a Dask worker has gromov .* this machine has 0\.0\.1"):
        pairwise(mixed_graphs(), client=client)
    assert_nothing_is_left(client)


def test_the_command_line(client, cluster, tmp_path, capsys):
    rng = np.random.default_rng(0)
    (tmp_path / "clouds").mkdir()
    for k in range(6):
        np.save(tmp_path / "clouds" / f"{k}.npy", rng.random((7, 2)))
    command = ["pairwise", str(tmp_path / "clouds")]
    assert main(command) == 0
    local = capsys.readouterr().out
    assert main([*command, "--scheduler", cluster.address]) == 0
    assert capsys.readouterr().out == local
    assert main([*command, "--scheduler", cluster.address, "-o", str(tmp_path / "a.zarr")]) == 0
    expected = pairwise(gromov.read(tmp_path / "clouds")).distance
    np.testing.assert_array_equal(zarr.open_array(tmp_path / "a.zarr" / "distance")[:], expected)


def test_a_scheduler_that_does_not_answer(tmp_path, capsys):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).random((5, 3)))
    with (
        socket.socket() as ours,
        require_extra("dask").config.set({"distributed.comm.timeouts.connect": "0.3s"}),
    ):
        ours.bind(("127.0.0.1", 0))  # Bound and not listening, so that it refuses.
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert main(["pairwise", str(tmp_path), "--scheduler", address]) == 1
    assert f"cannot reach a Dask scheduler at {address}" in capsys.readouterr().err


def test_what_is_no_running_client_is_refused(cluster):
    with pytest.raises(TypeError, match=r"must be a distributed\.Client, not str"):
        pairwise(mixed_graphs(), client=cluster.address)
    with distributed.Client(cluster.address, set_as_default=False) as closed:
        pass
    with pytest.raises(ValueError, match="client is closed"):
        pairwise(mixed_graphs(), client=closed)


@pytest.mark.filterwarnings("ignore:the Dask cluster has no workers")
def test_workers_are_killed_mid_run(client, cluster):
    """First one of two, and then the last, which takes the only copy of the graphs with it."""
    cluster.scale_to(2)
    graphs, reports = mixed_graphs(48), []

    def kill_workers(done, total):
        reports.append(done)
        if len(reports) == 6:
            cluster.kill_worker()
        if len(reports) == 40:
            cluster.kill_worker()
            cluster.add_worker()

    result = pairwise(graphs, client=client, progress=kill_workers)
    assert len(reports) == 1 + 78
    assert_same_bits(result, pairwise(graphs))


def test_the_scheduler_is_killed_mid_run(client, cluster, tmp_path):
    """This ends the cluster, so it comes last."""
    graphs, out, kill = mixed_graphs(24), tmp_path / "run.zarr", cluster.scheduler.kill
    with pytest.raises(ConnectionError, match="Dask"):
        pairwise(graphs, out=out, client=client, progress=lambda done, _: done and kill())
    assert np.isfinite(zarr.open_array(out / "cost")[:]).any()
    assert_same_bits(pairwise(graphs, out=out), pairwise(graphs))
