"""What every hosted module needs: the pipes to salvo, the user's code, and a way to fail."""

import contextlib
import importlib
import importlib.machinery
import importlib.util
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import IO, NoReturn


class Refusal(Exception):
    """A mistake that its message explains better than a traceback would."""


@contextlib.contextmanager
def pipes() -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Gives the requests and the replies. What the user's code prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.default_int_handler)  # salvo sends it when time is up
    try:
        yield requests, replies
    except BaseException as error:
        fail(error)


def fail(error: BaseException) -> NoReturn:
    if isinstance(error, Refusal):
        print(error, *getattr(error, "__notes__", ()), sep="\n")
    else:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if is_the_users(frame.filename)]
        print("".join(report.format()), end="")
    sys.stderr.flush()
    os._exit(1)


def is_the_users(file: str) -> bool:
    return not file.startswith("<") and file != contextlib.__file__


def load(name: str) -> ModuleType:
    """Imports a file, which may import those beside it, or a module."""
    path = Path(name)
    if not path.is_file():
        if path.suffix.lower() == ".py" or path.name != name:
            raise Refusal(f"there is no file {name}")
        sys.path.append(os.getcwd())
        return importlib.import_module(name)
    if path.read_bytes()[:2] in (b"\xff\xfe", b"\xfe\xff", b"\x1f\x8b"):
        raise Refusal(f"{name} is in UTF-16 or gzip, which Python cannot run: save it as plain UTF-8")
    sys.path.append(str(path.resolve().parent))
    own_name = path.stem if path.stem not in sys.modules else f"{path.stem}_"
    loader = importlib.machinery.SourceFileLoader(own_name, str(path))
    spec = importlib.util.spec_from_loader(own_name, loader)
    assert spec
    module = sys.modules[own_name] = importlib.util.module_from_spec(spec)
    module.__file__ = str(path.resolve())
    loader.exec_module(module)
    return module
