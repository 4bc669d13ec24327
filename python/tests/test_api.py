"""Holds the package to api/python.txt. With SALVO_UPDATE=1, new lines are added there."""

import dataclasses
import inspect
import os
from pathlib import Path

import salvo

PROMISED = Path(__file__).parents[2] / "api" / "python.txt"


def describe_call(name, function):
    yield f"{name}()"
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = f"argument {place}" if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else parameter.kind.description
        if parameter.name != "self":
            yield f"{name}() {where}: {parameter.name}" + ("" if parameter.default is parameter.empty else ", optional")


def describe(name, value):
    if inspect.isfunction(value):
        yield from describe_call(name, value)
        return
    yield name
    if not inspect.isclass(value) or not value.__module__.startswith("salvo"):
        return
    for member in {*vars(value), *inspect.get_annotations(value)}:
        if not member.startswith("_") or member == "__init__" and not dataclasses.is_dataclass(value):
            yield from describe(f"{name}.{member}", vars(value).get(member))


def test_the_api_only_grows():
    lines = {line for name in salvo.__all__ for line in describe(name, getattr(salvo, name))}
    promised = set(PROMISED.read_text().splitlines())
    assert not promised - lines, "these were promised, and are gone or changed"
    if os.environ.get("SALVO_UPDATE") == "1":
        PROMISED.write_text("".join(f"{line}\n" for line in sorted(lines)))
    else:
        assert not lines - promised, "if these are meant to last, run the test with SALVO_UPDATE=1"
