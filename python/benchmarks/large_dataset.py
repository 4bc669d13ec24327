"""Measures reading one episode of a large dataset, and an epoch over it. It runs on Linux and macOS.

Usage: python large_dataset.py FOLDER [--rows 10000000]

If the folder does not exist, it records one file's worth of Space Tyckiting games there, and repeats them under
new numbers, in the same batches and compression, until there are enough rows. 10 million take about 3 GB.
"""

import argparse
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import salvo


def build(folder: Path, rows: int) -> str:
    import pyarrow as pa
    import pyarrow.compute
    import pyarrow.ipc

    with tempfile.TemporaryDirectory() as sample:
        record = ["record", "tyckiting", "hunter", "mastermind", "--games=3000", "--out", sample]
        subprocess.run([salvo.program(), *record], check=True, stdout=subprocess.DEVNULL)
        paths = {name: str(min(Path(sample, name).iterdir())) for name in ("steps", "episodes")}
        tables = {name: pyarrow.ipc.open_file(path).read_all() for name, path in paths.items()}
    copies, games = -(-rows // len(tables["steps"])), len(tables["episodes"])
    options = pyarrow.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    for name, table in tables.items():
        (folder / name).mkdir(parents=True)
        for first in range(0, copies * games, games):
            numbers = pyarrow.compute.add(table["episode"], pa.scalar(first))
            with pyarrow.ipc.new_file(f"{folder}/{name}/{first:012}.arrow", table.schema, options=options) as file:
                file.write_table(table.set_column(0, table.field(0), numbers))
    return f"built {copies * len(tables['steps']):,} rows"


def one_episode(folder: Path, number: int) -> str:
    return f"episode {number:,}, {salvo.load(folder).episode(number).present.sum()} rows, imports included"


def epoch(folder: Path, _: int) -> str:
    return f"an epoch of {sum(len(batch['action']) for batch in salvo.load(folder).batches(1024, seed=1)):,} rows"


def report(work: Callable[[Path, int], str], folder: Path, number: int) -> None:
    began, cpu_began = time.perf_counter(), time.process_time()
    done = work(folder, number)
    wall, cpu = time.perf_counter() - began, time.process_time() - cpu_began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{done}: {wall:.2f} s, {cpu:.2f} CPU s, {peak / 1e6:.0f} MB at most", flush=True)


def in_a_new_process(work: Callable[[Path, int], str], folder: Path, number: int) -> None:
    process = multiprocessing.get_context("spawn").Process(target=report, args=(work, folder, number))
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--no-epoch", action="store_true", help="only read single episodes")
    flags = parser.parse_args()
    if not flags.folder.exists():
        in_a_new_process(build, flags.folder, flags.rows)
    last_file = int(max((flags.folder / "episodes").iterdir()).stem)
    for number in 7, last_file // 2 + 7, last_file:
        in_a_new_process(one_episode, flags.folder, number)
    if not flags.no_epoch:
        in_a_new_process(epoch, flags.folder, 0)


if __name__ == "__main__":
    main()
