"""A run's metrics.jsonl as a table."""

import codecs
import json
from pathlib import Path
from typing import Any

import pyarrow as pa

from ._child import SalvoError
from ._files import LARGEST_GZIPPED, check_version, gunzip, is_gzipped

METRICS_VERSION = 1
RESULT_VERSION = 1
RESULTS = ("result.json", "imitation.json")

Row = dict[str, Any]


def read_metrics(path: Path) -> pa.Table:
    """Gives each score against an agent the column score_NAME. It is null in the updates that measured none.

    The column `final` is true where the scores are those that the run printed when it stopped,
    which only the last row can be. Any others are running estimates.
    """
    if not path.is_file():
        raise SalvoError(f"{path.parent} has no {path.name}: only a training run has metrics")
    lines = read_text(path).split("\n")
    rows: list[Row] = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                rows.append(parse(path, line))
        except (ValueError, TypeError, KeyError) as error:
            if number < len(lines):  # a last line without its end is still being written
                raise SalvoError(f"{path}, line {number} is not an update's metrics: {error}") from error
    if rows:
        rows[-1] = with_final_scores(rows[-1], path.parent)
    columns = dict.fromkeys(column for row in rows for column in row)
    return pa.table({column: [row.get(column) for row in rows] for column in columns})


def read_text(path: Path) -> str:
    data = gunzip(path, LARGEST_GZIPPED) if is_gzipped(path) else path.read_bytes()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace")


def parse(path: Path, line: str) -> Row:
    row = dict(json.loads(line))
    check_version(path, row.pop("version"), METRICS_VERSION)
    return row | score_columns(row.get("scores", [])) | {"final": False}


def score_columns(scores: list[Row]) -> Row:
    return {f"score_{score['against']}": score["score"] for score in scores}


def with_final_scores(row: Row, run: Path) -> Row:
    """Puts the result's scores in place of the last row's estimates, unless the run has moved since."""
    for path in filter(Path.is_file, (run / name for name in RESULTS)):
        try:
            result = json.loads(read_text(path))
            check_version(path, result["version"], RESULT_VERSION)
            if result["scores"] and (result["updates"], result["steps"]) == (row.get("update"), row.get("steps")):
                kept = {column: value for column, value in row.items() if not column.startswith("score_")}
                return kept | score_columns(result["scores"]) | {"scores": result["scores"], "final": True}
        except (ValueError, TypeError, KeyError) as error:
            raise SalvoError(f"{path} is not a run's result ({error}): delete it to read the rest") from error
    return row
