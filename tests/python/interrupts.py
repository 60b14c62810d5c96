import gc
import signal

import pytest


def assert_ends_on_a_signal(call, looks):
    """Interrupts the call when one step of it has looked for signals that many times.

    Python runs a handler inside a call of the extension only when the extension looks for signals.
    A call that never looks is seen once, as it returns, so it runs to its end and fails the test.
    """
    last, count = None, 0

    def handle(_, frame):
        nonlocal last, count
        count = count + 1 if (frame, frame.f_lasti) == last else 1
        last = frame, frame.f_lasti
        if count == looks:
            signal.setitimer(signal.ITIMER_PROF, 0)
            raise KeyboardInterrupt

    gc.disable()  # An interrupt in a collection's callbacks is ignored.
    previous = signal.signal(signal.SIGPROF, handle)
    signal.setitimer(signal.ITIMER_PROF, 0.01, 0.01)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
        gc.enable()
