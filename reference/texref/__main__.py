"""Run the command line as a process: ``texref`` or ``python -m texref``."""

import gc
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

from texref.cli.main import INTERRUPTED, main

GRACE = 1.0  # Seconds in which an interrupted command may tidy up.


def run() -> None:
    """Run one command, and exit with its status."""
    # Loading numba makes many lasting objects. Searching them for garbage, at the start
    # and again at the exit, would take a tenth of a short run.
    gc.set_threshold(200_000)
    if sys.stdout is None:
        sys.exit("texref: standard output is closed. Send it to a file, or to the null device")
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: PTH123, SIM115
    finished = threading.Event()
    signals, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach())
    threading.Thread(target=_leave_on_signal, args=(signals, finished), daemon=True).start()
    status = main()
    finished.set()
    gc.freeze()
    sys.exit(status)


def _leave_on_signal(signals: socket.socket, finished: threading.Event) -> None:
    """End the process soon after Ctrl-C, which Python cannot see during a long compiled loop."""
    with suppress(OSError):
        while number := signals.recv(1):
            if number[0] in (signal.SIGINT, signal.SIGTERM):
                time.sleep(GRACE)
                if not finished.is_set():
                    os.write(2, b"texref: interrupted\n")
                os._exit(INTERRUPTED)


if __name__ == "__main__":
    run()
