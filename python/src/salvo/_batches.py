"""Shuffled minibatches in bounded memory.

Episodes are cut into short spans of neighbours, which are cheap to read. The spans are shuffled, and dealt into
loads that fit in memory; then the rows of each load are shuffled.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ._child import Array, SalvoError
from ._episode import Info, allocate, column_values
from ._steps import Steps

Batch = dict[str, Array]

SIZES = ["shape", "scalars", "units", "actions"]
PLACE = ["episode", "step", "seat", "terminated", "truncated"]
SPANS_IN_A_LOAD = 16
# For each row: the arrays that order it, beside its columns.
INDEX_BYTES = 64


@dataclass
class Span:
    """Episodes that lie together in the files, and have the same sizes."""

    info: Info
    episodes: list[int] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    """The rows of each episode as it was recorded."""
    rows: int = 0


def minibatches(
    steps: Steps, infos: Iterable[Info], size: int, columns: Sequence[str], seed: int | None, memory: int
) -> Iterator[Batch]:
    random = np.random.default_rng(seed)
    stored = list(dict.fromkeys([*PLACE, *(column.removeprefix("next_") for column in columns)]))
    left_over: dict[str, Batch] = {}
    for load in plan(infos, stored, memory, random):
        sizes = sizes_of(load[0].info)
        pool = read(steps, load, stored)
        for batch in shuffle(pool, next_rows(pool, load), size, columns, random, left_over.pop(sizes, None)):
            if len(batch[columns[0]]) == size:
                yield batch
            else:
                left_over[sizes] = batch
    yield from left_over.values()


def sizes_of(info: Info) -> str:
    return str([info[name] for name in SIZES])


def plan(infos: Iterable[Info], stored: list[str], memory: int, random: np.random.Generator) -> list[list[Span]]:
    spans: dict[str, list[Span]] = {}
    room: dict[str, int] = {}  # rows in a load
    for info in infos:
        sizes, rows = sizes_of(info), info["step_rows"]
        if sizes not in spans:
            spans[sizes] = []
            room[sizes] = memory // (INDEX_BYTES + sum(allocate(column, info, 1).nbytes for column in stored))
        alike = spans[sizes]
        if not alike or alike[-1].rows + rows > room[sizes] // SPANS_IN_A_LOAD or not follows(alike[-1], info):
            alike.append(Span(info))
        alike[-1].episodes.append(info["episode"])
        alike[-1].lengths.append(rows)
        alike[-1].rows += rows

    loads: list[list[Span]] = []
    for sizes, alike in spans.items():
        free = 0
        for index in random.permutation(len(alike)):
            if alike[index].rows > free:
                loads.append([])
                free = room[sizes]
            loads[-1].append(alike[index])
            free -= alike[index].rows
    return [loads[index] for index in random.permutation(len(loads))]


def follows(span: Span, info: Info) -> bool:
    """Allows small gaps, since reading through one is cheaper than seeking."""
    return bool(info["episode"] - span.episodes[-1] <= 4)


def read(steps: Steps, load: list[Span], stored: list[str]) -> Batch:
    info, room, filled = load[0].info, sum(span.rows for span in load), 0
    pool = {column: allocate(column, info, room) for column in stored}
    for span in load:
        for batch in steps.read(span.episodes, stored):
            if filled + len(batch) > room:
                raise SalvoError(f"near episode {span.episodes[0]}, the steps table holds some rows twice")
            for column, array in pool.items():
                array[filled : filled + len(batch)] = column_values(batch, column, span.info)
            filled += len(batch)
    return {column: array[:filled] for column, array in pool.items()}


def shuffle(
    pool: Batch,
    following: Array,
    size: int,
    columns: Sequence[str],
    random: np.random.Generator,
    left_over: Batch | None,
) -> Iterator[Batch]:
    """Yields the rows in which a seat acted. The first batch completes what was left over."""
    usable = ~(pool["terminated"] | pool["truncated"])
    if any(column.startswith("next_") for column in columns):
        usable &= following != np.arange(len(following))
    rows = random.permutation(np.flatnonzero(usable))

    def take(chosen: Array) -> Batch:
        return {
            column: pool[column.removeprefix("next_")][following[chosen] if looks_ahead(column) else chosen]
            for column in columns
        }

    if left_over is not None:
        missing = size - len(left_over[columns[0]])
        yield {column: np.concatenate([left_over[column], more]) for column, more in take(rows[:missing]).items()}
        rows = rows[missing:]
    for start in range(0, len(rows), size):
        yield take(rows[start : start + size])


def looks_ahead(column: str) -> bool:
    return column.startswith("next_") or column in ("terminated", "truncated")


def next_rows(pool: Batch, load: list[Span]) -> Array:
    """Returns for each row the next of the same seat, or itself if there is none.

    A gap in a seat's steps is a wait for its turn, unless rows of the episode have been filtered out.
    """
    recorded = {number: rows for span in load for number, rows in zip(span.episodes, span.lengths, strict=True)}
    numbers, counts = np.unique(pool["episode"], return_counts=True)
    whole = np.repeat(counts == [recorded[number] for number in numbers.tolist()], counts)
    order = np.lexsort((pool["step"], pool["seat"], pool["episode"]))
    episode, seat, step = (np.diff(pool[column][order]) for column in ("episode", "seat", "step"))
    linked = (episode == 0) & (seat == 0) & ((step == 1) | whole[1:])
    following = np.arange(len(order))
    following[order[:-1][linked]] = order[1:][linked]
    return following
