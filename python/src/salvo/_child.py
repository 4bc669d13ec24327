"""The salvo program as a child process. The Go package cmd/internal/bridge describes the protocol."""

import contextlib
import functools
import importlib.metadata
import io
import json
import mmap
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
import warnings
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
StrPath = str | os.PathLike[str]

PROTOCOL = 2
SECONDS_TO_STOP = 5
PANIC_LETTERS = 4000
COMMAND_LINE_HINT = "\nSee 'salvo bridge --help'."


class SalvoError(Exception):
    """The salvo program refused a request or ended, or a dataset cannot be read."""


def program() -> str:
    """Returns the path of the salvo program: SALVO_PROGRAM if that is set, or else the one in this package."""
    found = os.environ.get("SALVO_PROGRAM") or installed_program() or shutil.which("salvo")
    if not found:
        raise SalvoError("the salvo program is missing: install salvo-rl again, or set SALVO_PROGRAM to its path")
    return found


@functools.cache
def installed_program() -> str | None:
    name = "salvo.exe" if sys.platform == "win32" else "salvo"
    places = [Path(__file__).parent.parent / "bin" / name]  # where pip install --target puts it
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        places += [Path(file.locate()) for file in importlib.metadata.files("salvo-rl") or [] if file.name == name]
    return next((str(place.resolve()) for place in places if place.is_file()), None)


class Child:
    """One salvo process. It ends when its input closes, so also when this process dies."""

    def __init__(self, service: str, options: dict[str, Any]) -> None:
        self.callables: dict[int, Callable[[bytearray], bytes]] = {}
        self._memory = Memory()
        self._log = tempfile.TemporaryFile()  # a pipe could fill up and stall the child
        first = encode({"version": PROTOCOL, "serve": service, "options": {**options, "memory": self._memory.name}})
        try:
            self._process = subprocess.Popen(
                [program(), "bridge"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env={"SALVO_PYTHON": sys.executable, **os.environ},
                **self._memory.inheritance,
            )
        except OSError as error:
            raise SalvoError(f"cannot start {program()}: {error}") from error
        assert self._process.stdin and isinstance(self._process.stdout, io.BufferedReader)
        self._input, self.output = self._process.stdin, self._process.stdout
        self._stop = weakref.finalize(self, stop, self._process, self._log, self._memory)
        self._closed = "this environment is closed"
        _children.add(self)
        self._write(first)

    @property
    def pid(self) -> int:
        return self._process.pid

    def call(self, request: dict[str, Any] | bytes = b"") -> dict[str, Any]:
        """Sends a request, which may be encoded already or empty, and waits for the next reply.

        Until that comes, it answers the child's calls of the callables. Any bytes after a reply are its "bytes".
        """
        self.check_open()
        line = request if isinstance(request, bytes) else encode(request)
        try:
            self._write(line)
            while "call" in (reply := self._read()):
                self._write(framed(self.callables[reply["call"]](reply["bytes"])))
        except EOFError:
            raise self.failure() from None
        except BaseException:
            self._closed = "this environment was interrupted in the middle of a call: make a new one"
            self.close()
            raise
        if "error" in reply:
            raise SalvoError(reply["error"])
        for warning in reply.get("warnings") or ():
            warnings.warn(warning, stacklevel=4)
        return reply

    def _read(self) -> dict[str, Any]:
        line = self.output.readline()
        if line == b"{}\n":  # nearly every step's
            return {}
        if not line.endswith(b"\n"):
            raise EOFError
        reply: dict[str, Any] = json.loads(line.decode())
        if length := reply.get("bytes"):
            reply["bytes"] = bytearray(length)
            if self.output.readinto(reply["bytes"]) < length:
                raise EOFError
        return reply

    def is_open(self) -> bool:
        return self._stop.alive

    def check_open(self) -> None:
        if not self._stop.alive:
            raise SalvoError(self._closed)

    def open(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """Waits for the first reply, and returns it with the arrays that the child shares."""
        reply = self.call()
        for line in self._said().splitlines():
            warnings.warn(line.removeprefix("warning: "), stacklevel=5)
        if "memory" not in reply:
            return reply, {}
        block = self._memory.map(reply["memory"]["size"])
        return reply, {
            array["name"]: np.ndarray(array["shape"], array["type"], block, array["offset"])
            for array in reply["memory"]["arrays"]
        }

    def _write(self, line: bytes) -> None:
        with contextlib.suppress(OSError):  # the reply is then missing too, which finds the cause
            self._input.write(line)
            self._input.flush()

    def _said(self) -> str:
        self._log.seek(0)
        return self._log.read().decode(errors="replace").strip()

    def ended_well(self) -> bool:
        """Waits for a child whose output has ended."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_STOP)
        return self._process.returncode == 0

    def failure(self) -> SalvoError:
        """Says why the child's output has ended, and releases it."""
        self.ended_well()
        before, marker, message = f"\n{self._said()}".partition("\nsalvo: ")
        code = self._process.returncode
        death = f"the salvo process ended with status {code}{before[:PANIC_LETTERS]}".rstrip()
        self._closed = message.removesuffix(COMMAND_LINE_HINT) if marker else death
        self.close()
        return SalvoError(self._closed)

    def close(self) -> None:
        self._stop()

    def disown(self) -> None:
        """Lets go of the pipes in a forked process, where they would keep the child alive."""
        if self._stop.detach():
            self._closed = "this environment belongs to the process that made it: make one in each process"
            with open(os.devnull, "r+b") as nothing:
                for pipe in self._input, self.output:
                    os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Memory:
    """A block of memory that the child sizes and both processes map. It never has a path."""

    if sys.platform == "win32":

        def __init__(self) -> None:
            self.name = f"salvo-{uuid.uuid4()}"
            self.inheritance: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

        def map(self, size: int) -> mmap.mmap:
            return mmap.mmap(-1, size, self.name)

        def close(self) -> None:
            pass

    else:

        def __init__(self) -> None:
            self._file = anonymous_file()
            self.name = str(self._file.fileno())
            # In a session of its own, the child does not get the Ctrl-C that is meant for a notebook cell.
            self.inheritance: dict[str, Any] = {"pass_fds": [self._file.fileno()], "start_new_session": True}

        def map(self, size: int) -> mmap.mmap:
            with self._file:
                return mmap.mmap(self._file.fileno(), size)

        def close(self) -> None:
            self._file.close()


def anonymous_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):  # unlike /dev/shm, it has no small limit in a container
        return open(os.memfd_create("salvo"), "r+b")
    return tempfile.TemporaryFile()


def stop(process: subprocess.Popen[bytes], log: IO[bytes], memory: Memory) -> None:
    for file in process.stdin, process.stdout, log, memory:
        with contextlib.suppress(OSError):
            assert file
            file.close()
    try:
        process.wait(SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def encode(request: dict[str, Any]) -> bytes:
    return _encoder.encode(request).encode() + b"\n"


def framed(*parts: bytes) -> bytes:
    return b"".join((b"#%d\n" % sum(map(len, parts)), *parts))


def plain(value: object) -> object:
    """Turns what callers pass for numbers and paths into what JSON can hold."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"expected a number, a name or a path, not {value!r}")


def disown_all() -> None:
    for child in list(_children):
        child.disown()


_encoder = json.JSONEncoder(default=plain, allow_nan=False)
_children: weakref.WeakSet[Child] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=disown_all)
