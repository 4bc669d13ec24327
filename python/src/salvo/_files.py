"""The files of one table, which are in the order of its column `episode`."""

import bisect
import contextlib
import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.ipc
import pyarrow.parquet

from ._child import Array, SalvoError

VERSION = 1
PAST_END = 2**63
SUFFIXES = {".arrow", ".ipc", ".feather", ".parquet", ".pq"}
# Another tool's row group may be gigabytes, so it is read in pieces of about this many values.
VALUES_AT_ONCE = 1 << 20


def check_version(path: Path, found: int) -> None:
    if found != VERSION:
        raise SalvoError(f"{path} has format version {found}, and this salvo reads version {VERSION}: upgrade salvo-rl")


class File:
    """An Arrow IPC or Parquet file, in chunks: its batches or row groups. It is open only while it is read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._first_keys: dict[int, int] = {}

    @functools.cached_property
    def is_parquet(self) -> bool:
        with self.path.open("rb") as file:
            return file.read(4) == b"PAR1"

    @contextlib.contextmanager
    def _open(self) -> Iterator[pa.NativeFile]:
        try:
            with pa.OSFile(str(self.path), "r") as source:  # a memory map would count as this process's memory
                yield source
        except (pa.ArrowException, OSError) as error:
            raise SalvoError(f"{self.path} is not a readable Arrow IPC or Parquet file: {error}") from error

    @functools.cached_property
    def _outline(self) -> tuple[pa.Schema, int]:
        with self._open() as source:
            if self.is_parquet:
                parquet = pyarrow.parquet.ParquetFile(source)
                schema, chunks = parquet.schema_arrow, parquet.num_row_groups
            else:
                arrow = pyarrow.ipc.open_file(source)
                schema, chunks = arrow.schema, arrow.num_record_batches
        check_version(self.path, int((schema.metadata or {}).get(b"salvo.version", VERSION)))
        return schema, chunks

    @property
    def schema(self) -> pa.Schema:
        return self._outline[0]

    @property
    def chunks(self) -> range:
        return range(self._outline[1])

    def read(self, chunks: range, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        columns, names = list(columns), self.schema.names
        if missing := [column for column in columns if column not in names]:
            raise SalvoError(f"{self.path} has no column {missing[0]!r}, only {', '.join(names)}")
        with self._open() as source:
            if self.is_parquet:
                yield from read_parquet(source, chunks, columns)
                return
            fields = [names.index(column) for column in columns]
            arrow = pyarrow.ipc.open_file(
                source, options=pyarrow.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
            )
            for chunk in chunks:
                yield arrow.get_batch(chunk).select(columns)

    def first_key(self, chunk: int = 0) -> int:
        """Returns the first episode from a chunk on, or PAST_END if there are no more rows."""
        if chunk not in self._first_keys:
            batches = self.read(self.chunks[chunk:], ["episode"])
            self._first_keys[chunk] = next((int(keys(batch)[0]) for batch in batches if len(batch)), PAST_END)
        return self._first_keys[chunk]


def read_parquet(source: pa.NativeFile, chunks: range, columns: list[str]) -> Iterator[pa.RecordBatch]:
    parquet = pyarrow.parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
    for chunk in chunks:
        group = parquet.metadata.row_group(chunk)
        values = sum(group.column(leaf).num_values for leaf in range(group.num_columns))
        rows = 1 + VALUES_AT_ONCE * group.num_rows // max(1, values)
        yield from parquet.iter_batches(rows, [chunk], columns, use_threads=False)


def list_files(folder: Path) -> list[File]:
    """Leaves out hidden files, which are still being written, and puts part-9 before part-10."""
    paths = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and path.name[0] not in "._"]
    return [File(path) for path in sorted(paths, key=lambda path: (len(path.name), path.name))]


def keys(batch: pa.RecordBatch) -> Array:
    return to_numpy(batch.column("episode"))


def to_numpy(values: "pa.Array[pa.Scalar[pa.DataType]]") -> Array:
    return values.to_numpy(zero_copy_only=False)


def read_between(files: Sequence[File], first: int, last: int, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """Yields the rows of the episodes from first to last, which it finds by bisection."""
    columns, previous = list(dict.fromkeys(["episode", *columns])), -1
    for file in files[max(0, bisect.bisect_left(files, first, key=File.first_key) - 1) :]:
        start = max(0, bisect.bisect_left(file.chunks, first, key=file.first_key) - 1)
        stop = bisect.bisect_right(file.chunks, last, key=file.first_key)
        for batch in file.read(file.chunks[start:stop], columns):
            numbers = keys(batch)
            if not len(numbers):
                continue
            if numbers[0] < previous or (numbers[1:] < numbers[:-1]).any():
                raise SalvoError(f"{file.path} is out of order: sort the table by episode, step and seat")
            previous = numbers[-1]
            begin, end = int(numbers.searchsorted(first)), int(numbers.searchsorted(last, "right"))
            if end > begin:
                yield batch.slice(begin, end - begin)
            if end < len(numbers):
                return
        if stop < len(file.chunks) and file.first_key(stop) != PAST_END:
            return
