import signal
import time

import pytest


def assert_ends_within_half_a_second_of_a_signal(call, delay):
    """In the process's own CPU time, which other work on the machine does not stretch."""
    previous = signal.signal(signal.SIGPROF, signal.default_int_handler)
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, delay)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    assert time.process_time() - started < delay + 0.5
