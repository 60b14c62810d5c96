"""Work that is too large is refused, and long work can be interrupted."""

import re
import subprocess
import sys

import numpy as np
import pytest
from conftest import require_extra
from interrupts import assert_ends_on_a_signal

from gromov import Graph, gromov_wasserstein, lower_bound, match, nearest, pairwise, wasserstein


def points(size, seed=0):
    return np.random.default_rng(seed).normal(size=(size, 3))


def clouds(size, count=2):
    return [Graph.from_points(points(size, seed)) for seed in range(count)]


@pytest.mark.parametrize(
    "call",
    [
        lambda: clouds(900_000, 1)[0].structure,
        lambda: gromov_wasserstein(*clouds(900_000), method="dense"),
        lambda: pairwise(clouds(900_000), method="dense"),
        lambda: pairwise([Graph([[0]])] * 600_000),
        lambda: wasserstein(points(900_000), points(900_000)),
    ],
)
def test_too_much_for_the_memory_is_refused_with_the_size(call):
    with pytest.raises(MemoryError, match=r"needs [\d.]+ GiB"):
        call()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("limit", "field"), [("RLIMIT_AS", 0), ("RLIMIT_DATA", 5)])
def test_a_limit_on_the_process_counts_what_it_holds_already(limit, field):
    program = f"""
import resource, numpy as np, gromov
held = np.empty(2**27)
used = int(open("/proc/self/statm").read().split()[{field}]) * resource.getpagesize()
resource.setrlimit(resource.{limit}, (used + 2**28, used + 2**28))
graphs = map(gromov.Graph.from_points, np.random.rand(2, 4000, 3))
gromov.gromov_wasserstein(*graphs, method="dense")
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "MemoryError: comparing graphs of 4000 and 4000 nodes needs" in run.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_match_is_refused_for_its_own_matrices():
    program = """
import resource, numpy as np, gromov
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, 2 * [used + int(8.1 * 8 * 2500**2)])
gromov.match(*map(gromov.Graph.from_points, np.random.rand(2, 2500, 3)), method="dense", n_jobs=1)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "MemoryError: matching graphs of 2500 and 2500 nodes needs" in run.stderr


def test_tiles_are_refused_for_the_memory_of_their_variant(tmp_path):
    require_extra("zarr")

    def needed(**variant):
        with pytest.raises(MemoryError) as refusal:
            pairwise(clouds(900_000), out=tmp_path / "costs.zarr", method="dense", **variant)
        return float(re.search(r"needs ([\d.]+) GiB", str(refusal.value))[1])

    assert needed(regularization=1) > 1.2 * needed()


@pytest.mark.parametrize("looks", [3, 12])
@pytest.mark.parametrize(
    "call",
    [
        lambda: wasserstein(points(9000), points(9000, 1) ** 3),
        lambda: gromov_wasserstein(*clouds(3000), method="dense"),
        lambda: gromov_wasserstein(*clouds(800), q=1.5),
        lambda: lower_bound(*clouds(1500)),
        lambda: match(*clouds(1000), effort="thorough"),
        lambda: pairwise(clouds(30, 2000), n_jobs=1),
        lambda: pairwise(clouds(1500, 4), method="dense", n_jobs=2),
        lambda: pairwise(clouds(20_000, 3), n_jobs=2),
        lambda: gromov_wasserstein(*clouds(20_000), regularization=0.1, effort="fast"),
        lambda: nearest(None, clouds(100, 200), 50),
    ],
)
def test_a_signal_ends_long_work(call, looks):
    assert_ends_on_a_signal(call, looks)


@pytest.mark.skipif(sys.platform == "win32", reason="it sets a POSIX timer")
@pytest.mark.parametrize(
    "build", ["Graph.from_points(values)", "Graph.from_edges(ends, edge_features=values)"]
)
def test_no_signal_is_lost_while_graphs_are_built(build):
    program = f"""
import gc, signal, numpy as np
from gromov import Graph

def interrupt(*_):
    global was_raised
    was_raised = True
    raise KeyboardInterrupt

rng = np.random.default_rng(0)
values, ends = rng.random((2, 3)), np.array([[0, 1], [1, 2]])
{build}
gc.disable()
signal.signal(signal.SIGALRM, interrupt)
lost = 0
for delay in rng.uniform(1e-5, 3e-4, 2000):
    was_raised = False
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        while not was_raised:
            {build}
        lost += 1
    except KeyboardInterrupt:
        pass
print(lost)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "0\n", run.stderr
