"""A run's metrics.jsonl as a table."""

import codecs
import json
from pathlib import Path
from typing import Any

import pyarrow as pa

from ._child import SalvoError
from ._files import LARGEST_GZIPPED, check_version, gunzip, is_gzipped

METRICS_VERSION = 1


def read_metrics(path: Path) -> pa.Table:
    """Gives each score against an agent the column score_NAME. It is null in the updates that measured none."""
    if not path.is_file():
        raise SalvoError(f"{path.parent} has no {path.name}: only a training run has metrics")
    data = gunzip(path, LARGEST_GZIPPED) if is_gzipped(path) else path.read_bytes()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    lines = data.decode("utf-16" if wide else "utf-8-sig", errors="replace").split("\n")
    rows: list[dict[str, Any]] = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                rows.append(parse(path, line))
        except (ValueError, TypeError, KeyError) as error:
            if number < len(lines):  # a last line without its end is still being written
                raise SalvoError(f"{path}, line {number} is not an update's metrics: {error}") from error
    columns = dict.fromkeys(column for row in rows for column in row)
    return pa.table({column: [row.get(column) for row in rows] for column in columns})


def parse(path: Path, line: str) -> dict[str, Any]:
    row = dict(json.loads(line))
    check_version(path, row.pop("version"), METRICS_VERSION)
    for score in row.get("scores", ()):
        row[f"score_{score['against']}"] = score["score"]
    return row
