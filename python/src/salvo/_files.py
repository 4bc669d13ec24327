"""The files of one table, which are in the order of its column `episode`."""

import bisect
import contextlib
import functools
import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.ipc
import pyarrow.parquet

from ._child import Array, SalvoError

VERSION = 1
PAST_END = 2**63
EXTENSION = re.compile(r"\.(arrows?|ipc|feather|parquet|parq|pq)(\.(gz|gzip|snappy|zstd?|lz4|br))?$", re.IGNORECASE)
GZIP = b"\x1f\x8b\x08"
LARGEST_GZIPPED = 256 << 20
# Another tool's row group may be gigabytes, so it is read in pieces of about this many values.
VALUES_AT_ONCE = 1 << 20


def check_version(path: Path, found: int, newest: int = VERSION) -> None:
    if not 1 <= found <= newest:
        raise SalvoError(f"{path} has format version {found}, and this salvo reads up to {newest}: upgrade salvo-rl")


def gunzip(path: Path, limit: int) -> bytes:
    try:
        with gzip.open(path) as file:
            data = file.read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise SalvoError(f"{path} holds damaged or incomplete gzip data: {error}") from error
    if len(data) > limit:
        raise SalvoError(f"{path} unpacks to more than the limit of {limit >> 20} MB: gunzip it first")
    return data


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(GZIP)) == GZIP


class File:
    """An Arrow IPC or Parquet file, in chunks: its batches or row groups. It is open only while it is read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._first_keys: dict[int, int] = {}

    @functools.cached_property
    def is_parquet(self) -> bool:
        with self._open() as source:
            return source.read(4) == b"PAR1"

    @contextlib.contextmanager
    def _open(self) -> Iterator[pa.NativeFile]:
        try:
            if is_gzipped(self.path):
                yield pa.BufferReader(gunzip(self.path, LARGEST_GZIPPED))
                return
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
        if repeated := [name for name in schema.names if schema.names.count(name) > 1]:
            raise SalvoError(f"{self.path} has two columns called {repeated[0]!r}: keep one")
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


def find_table(folder: Path, table: str) -> Path | None:
    """Returns a table's folder or, without that, the one file of its name."""
    if (folder / table).is_dir():
        return folder / table
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    whole = [path for path in paths if EXTENSION.search(path.name) and EXTENSION.sub("", path.name).lower() == table]
    if len(whole) > 1:
        raise SalvoError(f"{whole[0]} and {whole[1]} could both be the {table} table: remove one")
    return whole[0] if whole else None


def list_files(path: Path) -> list[File]:
    """Leaves out hidden files, which are still being written, and puts part-9 before part-10."""
    if not path.is_dir():
        return [File(path)]
    files = []
    for inner in sorted(path.iterdir(), key=lambda inner: (len(inner.name), inner.name)):
        if inner.name[0] in "._":
            continue
        if "=" in inner.name and inner.is_dir():
            raise SalvoError(f"{path} is partitioned by {inner.name.split('=')[0]}: write it without partitions")
        if EXTENSION.search(inner.name):
            files += list_files(inner)
    return files


def keys(batch: pa.RecordBatch) -> Array:
    return to_numpy(batch.column("episode"))


def to_numpy(values: "pa.Array[pa.Scalar[pa.DataType]]") -> Array:
    if isinstance(values, pa.DictionaryArray):  # pyarrow cannot decode polars' categories itself
        decoded: Array = to_numpy(values.dictionary)[to_numpy(values.indices)]
        return decoded
    return values.to_numpy(zero_copy_only=False)


def read_between(files: Sequence[File], first: int, last: int, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """Yields the rows of the episodes from first to last, which it finds by bisection."""
    columns, previous = list(dict.fromkeys(["episode", *columns])), -1
    for file in files[max(0, bisect.bisect_left(files, first, key=File.first_key) - 1) :]:
        start = max(0, bisect.bisect_left(file.chunks, first, key=file.first_key) - 1)
        stop = bisect.bisect_right(file.chunks, last, key=file.first_key)
        for batch in file.read(file.chunks[start:stop], columns) if start < stop else ():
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
