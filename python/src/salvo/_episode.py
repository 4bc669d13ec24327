"""Rows of the steps table as NumPy arrays."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from ._child import Array, SalvoError
from ._files import to_numpy

Info = dict[str, Any]

TYPES = {"mask": "bool", "action": "int32", "network": "bool", "terminated": "bool", "truncated": "bool"}
TYPES |= {"episode": "int64", "step": "int32", "seat": "int32", "orders": "object", "fault": "object"}
# Columns of the episodes table that a tool may have turned into floats.
COUNTS = ["episode", "version", "scalars", "units", "actions", "turns", "step_rows"]
LARGEST_EPISODE = 2 << 30


@dataclass(frozen=True)
class Names:
    """What the entries of a dataset's arrays mean."""

    features: list[str]
    """Along the last axis."""
    scalars: list[str]
    actions: list[str]
    """If actions point at cells, there is one name for each kind: action % len(actions)."""


@dataclass(frozen=True, repr=False, eq=False)
class Episode:
    """One game. Every array starts with the axes [turns + 1, seats].

    A seat's last row holds its final observation. After that it is not `present`, its actions are -1 and all
    else is zero. So it is while the seat waits for its turn.
    """

    info: Info
    """The game's row of the episodes table."""
    names: Names
    present: Array
    features: Array
    scalars: Array
    mask: Array
    action: Array
    orders: Array
    """JSON text, in the game's own coordinates."""
    fault: Array
    network: Array
    log_prob: Array
    value: Array
    reward: Array
    terminated: Array
    truncated: Array
    terms: dict[str, Array] = field(default_factory=dict)
    """The unweighted reward terms."""

    def feature(self, name: str) -> Array:
        """Returns one feature or scalar, for all turns and seats."""
        for names, values in (self.names.features, self.features), (self.names.scalars, self.scalars):
            if name in names:
                return values[..., names.index(name)]
        raise KeyError(f"no feature or scalar is called {name!r}: see Episode.names")

    def __repr__(self) -> str:
        info = self.info
        return f"<Episode {info['episode']} of {info['game']}: {', '.join(info['agents'])}, {info['turns']} turns>"


COLUMNS = ["features", "scalars", "mask", "action", "orders", "fault", "network", "log_prob", "value", "reward"]
COLUMNS += ["terminated", "truncated"]


def read_infos(batch: pa.RecordBatch) -> list[Info]:
    infos: list[Info] = batch.to_pylist()
    for info in infos:
        if empty := [name for name in [*COUNTS, "shape"] if name in info and info[name] is None]:
            raise SalvoError(f"near episode {info['episode']}, column {empty[0]} has nulls: fill or drop those rows")
        info.update({name: int(info[name]) for name in COUNTS if name in info})
        if "shape" in info:
            info["shape"] = [int(size) for size in info["shape"]]
        if "symmetry" in info:
            info["symmetry"] = bool(info["symmetry"])
    return infos


def episode_columns(info: Info) -> list[str]:
    return ["step", "seat", *COLUMNS, *(f"reward_{term}" for term in info["terms"])]


def row_shape(column: str, info: Info) -> tuple[int, ...]:
    units = info["units"]
    shapes = {"features": info["shape"], "scalars": [info["scalars"]], "mask": [units, info["actions"]]}
    return tuple({**shapes, "action": [units], "log_prob": [units]}.get(column, ()))


def allocate(column: str, info: Info, *rows: int) -> Array:
    return np.zeros((*rows, *row_shape(column, info)), TYPES.get(column, "float32"))


def column_values(batch: pa.RecordBatch, column: str, info: Info) -> Array:
    values: Any = batch.column(column)
    if isinstance(values, pa.ExtensionArray):  # such as a tensor
        values = values.storage
    shape = row_shape(column, info)
    flat = values.flatten() if shape and hasattr(values, "flatten") else values
    if values.null_count or flat.null_count or len(flat) != len(batch) * math.prod(shape):
        raise SalvoError(f"near episode {info['episode']}, column {column} has nulls or rows not of shape {shape}")
    return to_numpy(flat).astype(TYPES.get(column, "float32"), copy=False).reshape(len(batch), *shape)


def row_bytes(info: Info) -> int:
    small_columns = 56
    values = math.prod(info["shape"]) + info["scalars"] + 2 * info["units"] + len(info["terms"])
    return int(small_columns + 4 * values + info["units"] * info["actions"])


def check_size(info: Info, rows: int) -> None:
    size = rows * row_bytes(info)
    if not 0 < size <= LARGEST_EPISODE:
        raise SalvoError(
            f"episode {info['episode']} has {rows} rows of shape {info['shape']}, which take {size >> 20} MB, "
            f"and the limit is {LARGEST_EPISODE >> 20} MB"
        )


def make_episode(info: Info, names: Names, batches: Iterable[pa.RecordBatch]) -> Episode:
    grid = info["turns"] + 1, len(info["agents"])
    check_size(info, math.prod(grid))
    arrays = {column: allocate(column, info, *grid) for column in episode_columns(info)[2:]}
    arrays["action"][:], arrays["orders"][:], arrays["fault"][:] = -1, "", ""
    present = np.zeros(grid, bool)
    for batch in batches:
        places = column_values(batch, "step", info), column_values(batch, "seat", info)
        if any(place.min() < 0 or place.max() >= size for place, size in zip(places, grid, strict=True)):
            raise SalvoError(f"episode {info['episode']} has a row outside its {grid[0] - 1} turns and {grid[1]} seats")
        present[places] = True
        for column, array in arrays.items():
            array[places] = column_values(batch, column, info)
    terms = {term: arrays.pop(f"reward_{term}") for term in info["terms"]}
    return Episode({**info, "rules": json.loads(info["rules"])}, names, present, terms=terms, **arrays)
