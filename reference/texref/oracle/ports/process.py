"""Talk in lines to a program that may crash, hang or flood, and leave nothing running."""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any

from texref.core.checks import InputError


def _start(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, **options)


if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = HANDLE
    CREATE_SUSPENDED, EXTENDED_LIMITS, KILL_ON_JOB_CLOSE, ALL_ACCESS = 4, 9, 0x2000, 0x1F0FFF

    class ProcessTree:
        """A program in a job object, which Windows kills when we close its handle or die."""

        def __init__(self, command: Sequence[str], **popen: Any) -> None:
            flags = CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
            self.child = _start(command, creationflags=flags, **popen)
            self._job = HANDLE(_kernel.CreateJobObjectW(None, None))
            # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags follow two 64-bit times.
            limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
            limits[4] = KILL_ON_JOB_CLOSE
            _kernel.SetInformationJobObject(
                self._job, EXTENDED_LIMITS, limits, ctypes.sizeof(limits)
            )
            process = HANDLE(_kernel.OpenProcess(ALL_ACCESS, False, self.child.pid))
            _kernel.AssignProcessToJobObject(self._job, process)
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
            _kernel.CloseHandle(process)

        def kill(self) -> None:
            """Kill the program and all its children."""
            _kernel.CloseHandle(self._job)
            _reap(self.child)

else:

    class ProcessTree:
        """A program in its own process group, which a watchdog kills if we die."""

        def __init__(self, command: Sequence[str], **popen: Any) -> None:
            self.child = _start(command, start_new_session=True, **popen)
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", f"read line; kill -s KILL -- -{self.child.pid}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

        def kill(self) -> None:
            """Kill the program and all its children."""
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.child.pid, signal.SIGKILL)
            _reap(self._watchdog)
            _reap(self.child)
            assert self._watchdog.stdin
            self._watchdog.stdin.close()


def _reap(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError, subprocess.TimeoutExpired):
        process.kill()
        process.wait(1)


LONGEST_LINE = 2**23  # Unless a larger reply is due.
PIECE = 2**20
TAIL = 1000  # Bytes of standard error that are kept.


class PortError(InputError):
    """A port could not start, or stopped answering."""


class HangError(PortError):
    """A port gave no reply in time."""


class Process:
    """A running program. Threads do the reading and writing, so no call waits for ever."""

    def __init__(self, command: Sequence[str], **popen: Any) -> None:
        try:
            self._tree = ProcessTree(command, **popen)
        except OSError as error:
            raise PortError(f"cannot start {command[0]}: {error.strerror}") from error
        self._child = self._tree.child
        self.longest_line = LONGEST_LINE
        self._outgoing: queue.Queue[bytes] = queue.Queue()
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=8)
        self._errors: deque[int] = deque(maxlen=TAIL)
        self._stopped = False
        self._threads = [
            threading.Thread(target=self._pump, args=(job, stream), daemon=True)
            for job, stream in [
                (self._write, self._child.stdin),
                (self._read, self._child.stdout),
                (self._read_errors, self._child.stderr),
            ]
        ]
        for thread in self._threads:
            thread.start()

    def send(self, line: str) -> None:
        """Write a line to the program's input."""
        self._outgoing.put(line.encode() + b"\n")

    def receive(self, deadline: float) -> str | None:
        """Return the next line of output, or None once ``time.monotonic`` passes the deadline."""
        while (left := deadline - time.monotonic()) > 0:
            try:
                line = self._incoming.get(timeout=min(left, 0.2))
            except queue.Empty:
                if self._child.poll() is None:
                    continue
                line = b""  # It has died, but a child of its own holds the pipe open.
            if not line:
                raise PortError(self._how_it_ended())
            if len(line) >= self.longest_line:
                raise PortError(f"it flooded its output with a line of {len(line) >> 20} MiB")
            return line.decode(errors="replace").strip()
        return None

    def stop(self, grace: float = 0.0) -> None:
        """Close the input, wait up to ``grace`` seconds, then kill it and its children."""
        if self._stopped:
            return
        self._stopped = True
        self._outgoing.put(b"")
        try:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(grace)
        finally:
            self._tree.kill()
        deadline = time.monotonic() + 0.5
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _how_it_ended(self) -> str:
        self.stop(grace=1.0)
        status = self._child.returncode or 0
        how = f"exited with status {status}"
        if status < 0:
            how = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        last_lines = bytes(self._errors).decode(errors="replace").strip().splitlines()[-8:]
        return "\n".join([f"it {how} without a reply", *last_lines])

    @staticmethod
    def _pump(job: Callable[[IO[bytes]], None], stream: IO[bytes]) -> None:
        with suppress(OSError), stream:  # A broken pipe shows as the end of the output.
            job(stream)

    def _write(self, stream: IO[bytes]) -> None:
        while line := self._outgoing.get():
            stream.write(line)
            stream.flush()

    def _read(self, stream: IO[bytes]) -> None:
        line = b"start"
        while line and not self._stopped:
            line = self._read_line(stream)
            while not self._stopped:
                with suppress(queue.Full):
                    self._incoming.put(line, timeout=0.1)
                    break

    def _read_line(self, stream: IO[bytes]) -> bytes:
        """Read a line in pieces, since ``longest_line`` may rise while we wait."""
        pieces = [stream.readline(PIECE)]
        while len(pieces[-1]) == PIECE and len(pieces) * PIECE < self.longest_line:
            if pieces[-1].endswith(b"\n"):
                break
            pieces.append(stream.readline(PIECE))
        return b"".join(pieces)

    def _read_errors(self, stream: IO[bytes]) -> None:
        while chunk := os.read(stream.fileno(), 2**16):
            self._errors.extend(chunk[-TAIL:])
