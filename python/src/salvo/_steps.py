"""The steps table, with the observations that a run has left to be computed by replay."""

import bisect
import contextlib
from collections.abc import Generator, Iterator, Sequence
from io import IOBase
from pathlib import Path
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.ipc

from ._child import Child, SalvoError
from ._files import File, keys, read_between

OBSERVATIONS = ["features", "scalars", "mask"]


class Steps:
    def __init__(self, dataset: Path, files: Sequence[File]) -> None:
        self.dataset, self.files = dataset, files

    def computed(self, numbers: Sequence[int], columns: Sequence[str]) -> list[str]:
        """Returns those of the columns that must be computed for some episodes."""
        wanted = [column for column in columns if column in OBSERVATIONS]
        if not wanted or not numbers:
            return []
        start = max(0, bisect.bisect_left(self.files, numbers[0], key=File.first_key) - 1)
        stop = bisect.bisect_right(self.files, numbers[-1], key=File.first_key)
        return [name for name in wanted if any(name not in file.schema.names for file in self.files[start:stop])]

    def read(self, numbers: Sequence[int], columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """Yields the rows of episodes that are near one another and in rising order."""
        columns = list(dict.fromkeys(["episode", *columns]))
        if computed := self.computed(numbers, columns):
            yield from self._replay(numbers, columns, computed)
            return
        for batch in read_between(self.files, numbers[0], numbers[-1], columns):
            wanted = np.isin(keys(batch), numbers)
            yield batch if wanted.all() else batch.filter(wanted)

    def _replay(self, numbers: Sequence[int], columns: list[str], computed: list[str]) -> Iterator[pa.RecordBatch]:
        stored = [column for column in columns if column not in computed]
        with contextlib.closing(self._observations(numbers)) as replays:
            for replay, number in zip(replays, numbers, strict=True):
                for batch in read_between(self.files, number, number, stored):
                    rows, replay = replay.slice(0, len(batch)), replay.slice(len(batch))
                    if len(rows) < len(batch):
                        raise SalvoError(f"episode {number} has more rows than its replay")
                    for column in computed:
                        batch = batch.append_column(rows.schema.field(column), rows.column(column))
                    yield batch.select(columns)

    def _observations(self, numbers: Sequence[int]) -> Generator[pa.RecordBatch, None, None]:
        """Yields a batch for each episode."""
        with Child("observations", {"path": self.dataset, "episodes": list(numbers)}) as child:
            try:
                yield from pyarrow.ipc.open_stream(cast(IOBase, child.output))
            except (pa.ArrowException, OSError):
                raise child.failure() from None
            if not child.ended_well():
                raise child.failure()
