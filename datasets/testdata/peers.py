"""Read a dataset with other libraries, and rewrite it as their users would.

    peers.py OUT ARROW_DATASET PARQUET_DATASET

prints every row of both tables as each library sees it, as JSON, and leaves a
copy without episode 1 in OUT/FORMAT/LIBRARY.
"""

import json
import sys
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import polars as pl
import pyarrow.dataset as ds
import pyarrow.parquet as pq

Rows = list[dict[str, Any]]


def read(folder: Path, kind: str) -> dict[str, Rows]:
    files = str(folder / f"*.{kind}")
    table = ds.dataset(folder, format=kind).to_table()
    table.validate(full=True)
    query = duckdb.from_arrow(table) if kind == "arrow" else duckdb.read_parquet(files)
    frame = pl.scan_ipc(files) if kind == "arrow" else pl.scan_parquet(files)
    return {
        "pyarrow": table.to_pylist(),
        "polars": frame.collect().to_dicts(),
        "duckdb": [dict(zip(query.columns, row, strict=True)) for row in query.fetchall()],
    }


def rewrite(folder: Path, kind: str, out: Path) -> None:
    def target(library: str, extension: str = kind) -> Path:
        path = out / library / folder.name
        path.mkdir(parents=True)
        return path / f"all.{extension.upper()}"

    table = ds.dataset(folder, format=kind).to_table(filter=ds.field("episode") != 1)
    ds.write_dataset(
        table.select(table.column_names[::-1]),
        target("pyarrow").parent,
        format=kind,
        max_rows_per_file=25,
        max_rows_per_group=7,
        preserve_order=True,
    )
    duckdb.from_arrow(table).write_parquet(str(target("duckdb", "parquet")))
    codec = "none" if kind == "arrow" else "snappy"
    pq.write_table(
        table,
        target("pages", "parquet"),
        data_page_version="2.0",
        data_page_size=64,
        write_batch_size=8,
        compression=codec,
    )
    frame = pl.DataFrame(table).with_row_index()
    pandas: pd.DataFrame = table.to_pandas()
    if kind == "arrow":
        frame.write_ipc(target("polars"), compression="zstd")
        pandas.to_feather(target("pandas"))
    else:
        frame.write_parquet(target("polars"))
        pandas.to_parquet(target("pandas"))


def main(out: str, *datasets: str) -> None:
    seen: dict[str, dict[str, dict[str, Rows]]] = {"arrow": {}, "parquet": {}}
    for kind, dataset in zip(seen, datasets, strict=True):
        for name in ("steps", "episodes"):
            seen[kind][name] = read(Path(dataset, name), kind)
            rewrite(Path(dataset, name), kind, Path(out, kind))
    print(json.dumps(seen))


if __name__ == "__main__":
    main(*sys.argv[1:])
