"""Python exits cleanly while other threads are inside the extension."""

import signal
import subprocess
import sys

import pytest

# The object's destructor holds up Python's exit, so that the threads ask for the GIL during it.
START = """
import os, signal, threading, time
import numpy as np
import gromov

class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)

import sys
sys.modules["slow_exit"] = SlowExit()
rng = np.random.default_rng(0)
graphs = [gromov.Graph.from_points(rng.random((150, 2))) for _ in range(30)]
inside = threading.Event()

def long_call(pause=0):
    def progress(done, total):
        inside.set()
        time.sleep(pause)
    gromov.pairwise(graphs, effort="thorough", n_jobs=2, progress=progress)

# These end before their first look for signals, so they ask for the GIL only as they return.
def short_calls():
    pair = [gromov.Graph.from_points(rng.random((20, 2))) for _ in range(2)]
    while True:
        gromov.lower_bound(*pair)
        inside.set()
"""
DAEMONS = """
for call in (long_call, lambda: long_call(pause=0.1), short_calls):
    inside.clear()
    threading.Thread(target=call, daemon=True).start()
    inside.wait()
"""
JOBLIB = """
from joblib import Parallel, delayed
threading.Thread(target=lambda: inside.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
Parallel(2, prefer="threads")(delayed(long_call)() for _ in range(2))
"""


@pytest.mark.parametrize(
    ("script", "code"), [(DAEMONS, 0), (JOBLIB, -signal.SIGINT)], ids=["daemon", "joblib"]
)
def test_exit_while_threads_solve(script, code):
    done = subprocess.run([sys.executable, "-c", START + script], capture_output=True, timeout=120)
    assert done.returncode == code, done.stderr.decode()
