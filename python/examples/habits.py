"""Plots where a Space Tyckiting agent radars, shoots and dodges. It needs polars and matplotlib.

Usage: python habits.py [AGENT] [--against hunter] [--games 300] [--out habits.png]
"""

import argparse
import subprocess
import tempfile

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import salvo

X, Y = pl.col("x"), pl.col("y")
DISTANCE = (X.abs() + Y.abs() + (X + Y).abs()) // 2  # on a hexagonal field


def habits(data: salvo.Dataset, agent: str) -> dict[str, pl.DataFrame]:
    """Returns the x and y of each scan, shot and dodge."""
    by_agent = pl.col("agents").list.get("seat") == agent
    events = data.polars("events").join(data.polars("episodes"), on="episode").filter(by_agent)
    units = data.polars("units")
    offset = X - pl.col("x_right"), Y - pl.col("y_right")

    # Bots move before cannons fire, so a shot meets the positions of the next step.
    landed = units.with_columns(pl.col("step") - 1)
    shots = events.filter(kind="cannon").join(landed, on=["episode", "step"])
    shots = shots.filter(pl.col("seat") != pl.col("seat_right")).with_columns(*offset)
    shots = shots.sort(DISTANCE, "unit_right").unique(["episode", "step", "unit"], keep="first")

    place = ["episode", "step", "unit"]
    warned = events.filter(kind="detected").with_columns(pl.col("step") + 1).unique(place)
    dodges = landed.join(warned, on=place).with_columns(*offset)

    found = {
        "Radar, on the field": events.filter(kind="radar"),
        "Shots, from the nearest enemy": shots,
        "Moves, after being detected": dodges,
    }
    return {title: frame.select("x", "y").collect() for title, frame in found.items()}


def draw(axes: Axes, title: str, places: pl.DataFrame, radius: int) -> None:
    cells = places.filter(DISTANCE <= radius).group_by("x", "y").agg(share=100 * pl.len() / max(1, len(places)))
    across, up = cells["x"] + cells["y"] / 2, -cells["y"] * 3**0.5 / 2
    dots = axes.scatter(across, up, (125 / (radius + 1)) ** 2, cells["share"], marker="h", cmap="Blues", vmin=0)
    reach = -radius - 1, radius + 1
    axes.set(title=f"{title} ({len(places):,})", xlim=reach, ylim=reach, aspect="equal", xticks=[], yticks=[])
    axes.figure.colorbar(dots, shrink=0.7, label="% in the cell")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="champion")
    parser.add_argument("--against", default="hunter")
    parser.add_argument("--games", default="300")
    parser.add_argument("--out", default="habits.png")
    flags = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        record = ["record", "tyckiting", flags.agent, flags.against, "--games", flags.games, "--out", folder]
        if status := subprocess.run([salvo.program(), *record], stdout=subprocess.DEVNULL).returncode:
            raise SystemExit(status)
        found = habits(salvo.load(folder), flags.agent)

    figure = Figure((14, 4.5), layout="constrained")
    for axes, (title, places), radius in zip(figure.subplots(1, 3), found.items(), (14, 5, 2), strict=True):
        draw(axes, title, places, radius)
    figure.savefig(flags.out)

    _, shots, dodges = found.values()
    hits, fled = len(shots.filter(DISTANCE <= 1)), len(dodges.filter(DISTANCE > 0))
    print(f"{flags.agent} hit with {hits / max(1, len(shots)):.0%} of its shots,", end=" ")
    print(f"and moved after {fled / max(1, len(dodges)):.0%} of detections. The plots are in {flags.out}.")


if __name__ == "__main__":
    main()
