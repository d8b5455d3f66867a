"""Start a port and talk to it. This is the oracle's side of spec/guides/protocol.md."""

import base64
import json
import math
import sys
import time
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from texref.oracle.operations import OPERATIONS, PROTOCOL_VERSION, SPEC_VERSION, Inputs
from texref.oracle.ports.process import LONGEST_LINE, HangError, PortError, Process
from texref.oracle.suite.tolerances import UNITS
from texref.oracle.values import arrays_in, as_json, is_number

Reply = dict[str, Any]
MOST_STRAY_BYTES = 2**20  # Between a request and its reply.
LARGEST_REQUEST = 2_000_000  # Bytes, unless the handshake offers more.
VALUES_PER_TIMEOUT = 250_000  # A large input gets the timeout again for each so many values.


class TooLargeError(ValueError):
    """A request is longer than the port has offered to take."""


def python_command(module: str, *arguments: str) -> list[str]:
    """Return the command for one of our servers. -P keeps the user's files from hiding ours."""
    return [sys.executable, "-P", "-B", "-m", module, *arguments]


def python_port(name: str) -> list[str]:
    """Return the command that serves the functions of a Python file or module."""
    return python_command("texref.oracle.ports.python_server", name)


class Port:
    """A port in a process of its own, started again whenever it breaks. Use it in ``with``."""

    def __init__(self, command: Sequence[str], timeout: float = 10.0, **popen: Any) -> None:
        """``popen`` holds options for ``subprocess.Popen``, such as ``cwd`` and ``env``."""
        self.command, self.timeout, self.popen = command, timeout, popen
        self.deadline = math.inf  # No reply is awaited after ``time.monotonic`` passes this.
        self.operations: list[str] = []
        self.precision = "float64"
        self.largest_request = LARGEST_REQUEST
        self.takes_arrays = False  # Only our own server for Python ports does.
        self.notes: dict[str, str] = {}
        self._process: Process | None = None
        self._requests = 0

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop(grace=0.0 if exception[0] else 0.5)

    def ask(self, operation: str, inputs: Inputs) -> Reply:
        """Return the reply to one request, or raise ``PortError``."""
        process = self._process or self._start()
        values = sum(array.size for array in arrays_in(list(inputs.values())))
        line = self._request(operation, inputs, values)
        self._requests += 1
        process.longest_line = LONGEST_LINE + 128 * values
        process.send(line)
        try:
            reply = self._await(process, "id", self.timeout * (1 + values / VALUES_PER_TIMEOUT))
            if reply["id"] != self._requests:
                raise PortError(f"it answered request {self._requests} with id {reply['id']!r:.40}")
        except PortError:
            self._stop()
            raise
        if printed := reply.get("printed"):
            self._note_stray(str(printed))
        if note := str(reply.get("note") or "")[:200]:
            self.notes[note] = note
        return reply

    def restart(self) -> None:
        """Make the next request the first of a new process."""
        self._stop()

    def _request(self, operation: str, inputs: Inputs, values: int) -> str:
        """Return the line of a request, or raise ``TooLargeError``."""
        request = {"id": self._requests + 1, "operation": operation, "input": inputs}
        if self.takes_arrays:
            return json.dumps(request | {"packed": True} if values else request, default=pack)
        if 3 * values <= self.largest_request:  # Each takes at least a digit, a comma and a space.
            line = json.dumps(request, default=as_json)
            if len(line) < self.largest_request:
                return line
        raise TooLargeError

    def _start(self) -> Process:
        self._process = process = Process(self.command, **self.popen)
        try:
            self._accept(self._await(process, "protocol", 3 * self.timeout))
        except BaseException as error:
            self._stop()
            if isinstance(error, PortError):
                raise type(error)(f"it did not start: {error}") from None
            raise
        return process

    def _accept(self, handshake: Reply) -> None:
        """Check a port's handshake, and record what it offers."""
        if "error" in handshake:
            raise PortError(str(handshake["error"]))
        operations, precision = handshake.get("operations"), handshake.get("precision")
        if handshake["protocol"] != PROTOCOL_VERSION:
            raise PortError(f"it speaks protocol {handshake['protocol']!r}, not {PROTOCOL_VERSION}")
        if not isinstance(operations, list) or precision not in list(UNITS):
            raise PortError('its handshake needs "operations": [...] and "precision": "float64"')
        if handshake.get("spec") != SPEC_VERSION:
            self.notes["spec"] = (
                f"the port follows spec {handshake.get('spec')}, not {SPEC_VERSION}"
            )
        self.operations = [name for name in OPERATIONS if name in operations]
        self.precision = str(precision)
        offer = handshake.get("largest_request", 0)
        if not is_number(offer) or offer != offer:
            raise PortError('"largest_request" in its handshake must be a number of bytes')
        self.largest_request = max(offer, LARGEST_REQUEST)
        self.takes_arrays = handshake.get("texref_arrays") is True
        if unknown := [str(name) for name in operations if name not in self.operations]:
            self.notes["unknown"] = f"these operations are unknown: {', '.join(unknown)}"

    def _await(self, process: Process, key: str, seconds: float) -> Reply:
        """Return the next JSON object that has ``key``, and skip the stray lines before it."""
        deadline, stray = min(time.monotonic() + seconds, self.deadline), 0
        while (line := process.receive(deadline)) is not None:
            try:
                message = json.loads(line, object_hook=unpack if self.takes_arrays else None)
            except (ValueError, RecursionError) as error:
                if f'"{key}"' in line:
                    raise PortError(
                        f"its reply is not JSON ({error}). Look for nan, inf, or other text "
                        f"printed on the same line: {line[:120]}"
                    ) from None
                message = None
            if isinstance(message, dict) and key in message:
                return message
            if isinstance(message, dict) and "result" in message:
                raise PortError(f'its reply has no "{key}"')
            self._note_stray(line)
            stray += len(line) + 80
            if stray > MOST_STRAY_BYTES:
                raise PortError(f"it flooded its output with lines such as: {line[:80]}")
        raise HangError(
            f"no reply came in {seconds:.3g} s. Look for an endless loop or output left unflushed, "
            "or raise --timeout"
        )

    def _note_stray(self, text: str) -> None:
        if text.strip():
            self.notes.setdefault("stray", f"stray output was skipped: {text.strip()[:80]}")

    def _stop(self, grace: float = 0.0) -> None:
        if self._process:
            self._process.stop(grace)
        self._process = None


def pack(value: Any) -> Any:
    """Write an array for JSON as its bytes, which is far quicker than as digits."""
    if not isinstance(value, np.ndarray):
        return repr(value)
    content = base64.b64encode(value.tobytes()).decode()
    return {"texref_array": content, "dtype": value.dtype.str, "shape": value.shape}


def unpack(found: dict[str, Any]) -> Any:
    """Turn an object that ``pack`` made into its array."""
    if "texref_array" not in found:
        return found
    content = base64.b64decode(found["texref_array"])
    return np.frombuffer(content, found["dtype"]).reshape(found["shape"])
