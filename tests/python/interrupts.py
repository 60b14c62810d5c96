import gc
import signal
import time

import pytest

TRIES = 3


def time_from_signal_to_end(call, delay):
    """In the process's own CPU time, which other work on the machine stretches least."""
    # A collection would count against the call, and an interrupt in its callbacks is ignored.
    gc.disable()
    previous = signal.signal(signal.SIGPROF, signal.default_int_handler)
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, delay)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
        gc.enable()
    return time.process_time() - started - delay


def assert_ends_within_half_a_second_of_a_signal(call, delay):
    """A loop without a checkpoint is late on every try, whereas a stall of the machine passes."""
    waits = []
    for _ in range(TRIES):
        waits.append(time_from_signal_to_end(call, delay))
        if waits[-1] < 0.5:
            return
    pytest.fail(f"the call ended {waits} s after the signal")
