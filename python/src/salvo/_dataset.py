"""A dataset or a run on disk."""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
import operator
from collections.abc import Iterable, Iterator, Sequence
from io import IOBase
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast, get_args

import pyarrow as pa
import pyarrow.ipc

from ._batches import SIZES, Batch, minibatches
from ._child import Child, SalvoError, StrPath
from ._episode import LARGEST_EPISODE, Episode, Info, Names, episode_columns, make_episode, read_infos, row_bytes
from ._files import File, check_version, find_table, is_gzipped, list_files, read_between
from ._metrics import read_metrics
from ._steps import OBSERVATIONS, Steps

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow.dataset

TableName = Literal["steps", "episodes", "units", "events", "metrics"]

BATCH_COLUMNS = ("features", "scalars", "mask", "action", "reward")


class Dataset:
    """The files that were there when it was opened. Nothing is read until it is asked for.

    `len` counts the episodes, and iterating yields each as an `Episode`.
    """

    path: Path

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).expanduser().absolute()
        check_spelling(self.path)
        folder = self.path / "trajectories" if (self.path / "trajectories" / "episodes").is_dir() else self.path
        self._files: dict[str, list[File]] = {"episodes": [], "steps": []}
        self._names_by_rules: dict[str, Names] = {}
        tables = {table: found for table in self._files if (found := find_table(folder, table))}
        if len(tables) == len(self._files):
            # A writer completes an episodes file last, so listing those first finds whole pairs.
            self._files = {table: list_files(found) for table, found in tables.items()}
            self._check_pairs()
        elif not (self.path / "metrics.jsonl").is_file():
            fault = "holds neither the tables steps and episodes nor a run" if self.path.exists() else "does not exist"
            raise SalvoError(f"{self.path} {fault}: give the --out folder of salvo record, replay import or train")

    def _check_pairs(self) -> None:
        names = {file.path.stem for file in self._files["steps"]}
        if all(map(is_ours, names)):
            for file in self._files["episodes"]:
                if not names or is_ours(file.path.stem) and file.path.stem not in names:
                    raise SalvoError(f"{file.path} has lost its file in steps: restore that, or remove this one")

    def _table_files(self, name: str) -> list[File]:
        if not self._files["episodes"]:
            raise SalvoError(f"{self.path} holds no episodes")
        return self._files[name]

    @property
    def _steps(self) -> Steps:
        return Steps(self.path, self._table_files("steps"))

    def _infos(self, columns: Sequence[str]) -> Iterator[Info]:
        for file in self._files["episodes"]:
            for batch in file.read(file.chunks, ["episode", "version", *columns]):
                for info in read_infos(batch):
                    check_version(file.path, info["version"])
                    yield info

    @functools.cached_property
    def numbers(self) -> list[int]:
        """The episodes' numbers. They have gaps if files or games were removed."""
        return [info["episode"] for info in self._infos([])]

    @functools.cached_property
    def _first(self) -> Info:
        for info in self._infos(["game", "encoding", "symmetry", "rules", *SIZES]):
            return info
        raise SalvoError(f"{self.path} holds no episodes")

    @property
    def game(self) -> str:
        return str(self._first["game"])

    @property
    def encoding(self) -> str:
        return str(self._first["encoding"])

    @property
    def names(self) -> Names:
        """The names of the features, scalars and actions, under the rules of the first episode."""
        return self._names(self._first)

    def _names(self, info: Info) -> Names:
        """Other rules may have other features, and tools that rewrite a table often drop its metadata."""
        if self._stored_names is not None and names_fit(self._stored_names, info):
            return self._stored_names
        if (rules := info["rules"]) not in self._names_by_rules:
            options = {name: info[name] for name in ("game", "encoding", "symmetry")}
            with Child("games", {**options, "rules": json.loads(rules), "games": 1}) as child:
                layout = child.call()["layout"]
            names = Names(layout["feature_names"], layout["scalar_names"] or [], layout["action_names"])
            self._names_by_rules[rules] = names
        return self._names_by_rules[rules]

    @functools.cached_property
    def _stored_names(self) -> Names | None:
        for file in self._table_files("episodes")[0], self._files["steps"][0]:
            if stored := (file.schema.metadata or {}).get(b"salvo.names"):
                names = json.loads(stored)
                return Names(names["features"], names["scalars"], names["actions"])
        return None

    def episode(self, number: int) -> Episode:
        """Reads one game, and little else of the files."""
        number, files = operator.index(number), self._table_files("episodes")
        for batch in read_between(files, number, number, files[0].schema.names):
            info = read_infos(batch)[0]
            check_version(self.path, info["version"])
            rows = self._steps.read([number], episode_columns(info))
            with naming(self.path):
                return make_episode(info, self._names(info), rows)
        raise KeyError(f"{self.path} has no episode {number}: see Dataset.numbers")

    def batches(
        self,
        size: int,
        *,
        columns: Sequence[str] = BATCH_COLUMNS,
        episodes: Iterable[int] | None = None,
        seed: int | None = None,
        memory_mb: float = 256,
    ) -> Iterator[Batch]:
        """Yields one shuffled epoch over the rows in which a seat acted, as arrays by column.

        A column is one of the steps table, or next_COLUMN for the same seat's next row. Here `terminated` and
        `truncated` say that the row's action was the seat's last. An action is -1 if the encoding has none for the
        order. Each batch is of one board size, and only the last of each is short.

        Rows are mixed within `memory_mb` of episodes from all over the dataset, or one episode if that is larger.
        """
        if size < 1 or memory_mb <= 0 or not columns or isinstance(columns, str):
            raise ValueError("batches needs a size of at least 1, a memory_mb above 0 and a list of columns")
        wanted = set(self._choose(episodes))
        infos = (info for info in self._infos(["step_rows", *SIZES]) if info["episode"] in wanted)
        batches = minibatches(self._steps, infos, size, list(columns), seed, int(memory_mb * 2**20))
        return naming_each(self.path, batches)

    def _choose(self, episodes: Iterable[int] | None) -> list[int]:
        if episodes is None:
            return self.numbers
        chosen = set(map(operator.index, episodes))
        if missing := chosen.difference(self.numbers):
            raise KeyError(f"{self.path} has no episode {min(missing)}: see Dataset.numbers")
        return sorted(chosen)

    def table(
        self, name: TableName, *, columns: Sequence[str] | None = None, episodes: Iterable[int] | None = None
    ) -> pa.Table:
        """Reads a table, or some of its columns and episodes, into memory."""
        if name not in get_args(TableName):
            raise ValueError(f"there is no table {name!r}, only {', '.join(get_args(TableName))}")
        if isinstance(columns, str):
            raise TypeError(f"columns must be a list, such as [{columns!r}]")
        if name == "metrics":
            table = read_metrics(self.path / "metrics.jsonl")
        elif name in ("units", "events"):
            table = self._replay(name, self._choose(episodes))
        else:
            table = self._read(name, columns, self._choose(episodes))
        return table if columns is None else table.select(list(columns))

    def _read(self, name: str, columns: Sequence[str] | None, numbers: list[int]) -> pa.Table:
        files = self._table_files(name)
        names = files[0].schema.names if columns is None else columns
        if name == "episodes":
            batches = [batch for run in runs(numbers) for batch in read_between(files, run[0], run[-1], names)]
        else:
            if columns is None and is_ours(files[0].path.stem) and set(names).isdisjoint(OBSERVATIONS):
                names = [*names[:3], *OBSERVATIONS, *names[3:]]
            if {"features", "mask"}.intersection(self._steps.computed(numbers, names)):
                self._check_room(numbers)
            batches = [batch for run in runs(numbers) for batch in self._steps.read(run, names)]
        return pa.Table.from_batches(batches) if batches else files[0].schema.empty_table()

    def _check_room(self, numbers: list[int]) -> None:
        """A few hundred megabytes of games can stand for a hundred gigabytes of observations."""
        wanted, infos = set(numbers), self._infos(["step_rows", "terms", *SIZES])
        size = sum(info["step_rows"] * row_bytes(info) for info in infos if info["episode"] in wanted)
        if size > LARGEST_EPISODE:
            raise SalvoError(
                f"{self.path} would take {size >> 20} MB with its observations, and the limit for a table is "
                f"{LARGEST_EPISODE >> 20} MB: name the columns or episodes that you need, or use batches"
            )

    def _replay(self, name: str, numbers: list[int]) -> pa.Table:
        with Child("table", {"path": self.path, "game": self.game, "table": name, "episodes": numbers}) as child:
            try:
                table = pyarrow.ipc.open_stream(cast(IOBase, child.output)).read_all()
            except (pa.ArrowException, OSError):
                raise child.failure() from None
            if not child.ended_well():
                raise child.failure()
        return table

    def scan(self, name: Literal["steps", "episodes"]) -> pyarrow.dataset.Dataset:
        """Returns a stored table unread, for pyarrow or DuckDB to filter and stream."""
        import pyarrow.dataset

        files = self._listed_files(name)
        if any(is_gzipped(file.path) for file in files):
            return pyarrow.dataset.dataset(self.table(name))
        paths = [str(file.path) for file in files]
        return pyarrow.dataset.dataset(paths, format="parquet" if files[0].is_parquet else "arrow")

    def _listed_files(self, name: str) -> list[File]:
        """Leaves out the steps file without an episodes file that a killed writer may leave."""
        if name not in self._files:
            raise ValueError(f"only steps and episodes are stored: use table({name!r})")
        files, pairs = self._table_files(name), {file.path.stem for file in self._files["episodes"]}
        check_version(self.path, self._first["version"])
        if not all(map(is_ours, pairs)):
            return files
        return [file for file in files if file.path.stem in pairs or not is_ours(file.path.stem)]

    def polars(self, name: TableName) -> polars.LazyFrame:
        """Returns a table as a lazy frame. Steps and episodes are not read until it is collected."""
        import polars

        if name not in self._files or any(is_gzipped(file.path) for file in self._files[name]):
            return polars.DataFrame(self.table(name)).lazy()
        files = self._listed_files(name)
        scan: Any = polars.scan_parquet if files[0].is_parquet else polars.scan_ipc
        # A run may have stopped storing its observations part of the way.
        alike = itertools.groupby(files, lambda file: file.schema.names)
        parts = [scan([file.path for file in group], glob=False) for _, group in alike]
        frame: polars.LazyFrame = polars.concat(parts, how="diagonal")
        return frame.filter(polars.col("episode").cast(polars.Int64).is_in(self.numbers))

    def pandas(
        self, name: TableName, *, columns: Sequence[str] | None = None, episodes: Iterable[int] | None = None
    ) -> pandas.DataFrame:
        """Is `table`, as a pandas frame."""
        return self.table(name, columns=columns, episodes=episodes).to_pandas()

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Episode]:
        return map(self.episode, self.numbers)

    def __repr__(self) -> str:
        return f"salvo.load({str(self.path)!r})"


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Adds the dataset to an error that names no file."""
    try:
        yield
    except SalvoError as error:
        if str(path) in str(error):
            raise
        raise SalvoError(f"{path}: {error}") from error


def naming_each(path: Path, batches: Iterator[Batch]) -> Iterator[Batch]:
    with naming(path):
        yield from batches


def check_spelling(path: Path) -> None:
    try:
        str(path).encode()
    except UnicodeEncodeError:
        raise SalvoError(f"{str(path)!a} is not UTF-8, which Arrow needs: rename the folder, or link to it") from None


def names_fit(names: Names, info: Info) -> bool:
    sizes = len(names.features), len(names.scalars), info["actions"] % max(1, len(names.actions))
    return sizes == (*info["shape"][-1:], info["scalars"], 0)


def is_ours(stem: str) -> bool:
    return len(stem) == 12 and stem.isdigit()


def runs(numbers: list[int]) -> Iterator[list[int]]:
    """Yields each run of consecutive numbers."""
    first = 0
    for index, number in enumerate(numbers):
        if index + 1 == len(numbers) or numbers[index + 1] != number + 1:
            yield numbers[first : index + 1]
            first = index + 1


def load(path: StrPath) -> Dataset:
    """Opens a dataset or a training run, reading only the names of its files."""
    return Dataset(path)
