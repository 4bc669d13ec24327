import gzip
import json
import shutil

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet
import pytest
from conftest import GAMES, command, flags

import salvo

PLACE = ["episode", "step", "seat"]


@pytest.fixture(params=["arrow", "parquet"])
def data(request, record):
    return record("tyckiting", "hunter", "mastermind", "--games=300", f"--format={request.param}")


@pytest.fixture
def copy(record, tmp_path):
    return shutil.copytree(record("tiles", "greedy", "random", "--games=12").path, tmp_path / "copy [1]")


def test_all_kinds_of_table_agree(data):
    columns = [*PLACE, "reward"]
    steps = data.table("steps", columns=columns)
    assert len(data) == 300 and len(steps) == data.pandas("episodes").step_rows.sum()
    assert steps.equals(data.scan("steps").to_table(columns=columns))
    assert data.polars("steps").select(columns).collect().equals(pl.DataFrame(steps))
    some = data.pandas("steps", columns=columns, episodes=[250, 3, 4])
    assert some.equals(steps.to_pandas().query("episode in [3, 4, 250]").reset_index(drop=True))


def test_every_episode_is_its_rows(data):
    edges = [file.first_key(chunk) for file in data._files["steps"] for chunk in file.chunks[1:]]
    assert edges, "some episodes should span two batches"
    everything = data.scan("steps").to_table()
    numbers, features = everything["episode"].to_numpy(), everything["features"].combine_chunks().flatten().to_numpy()
    for number in 0, *edges, edges[0] + 1, 299:
        episode = data.episode(number)
        assert episode.features.shape == (episode.info["turns"] + 1, 2, *episode.info["shape"])
        want = features.reshape(len(numbers), *episode.info["shape"])[numbers == number]
        np.testing.assert_array_equal(episode.features[episode.present], want)
        assert (episode.action[~episode.present] == -1).all() and episode.terminated.sum() == 2
        assert episode.terms["result"].sum(0).tolist() == [2 * score - 1 for score in episode.info["scores"]]
    np.testing.assert_array_equal(episode.feature(data.names.features[4]), episode.features[..., 4])
    with pytest.raises(KeyError, match="no episode 300"):
        data.episode(300)


@pytest.mark.parametrize("memory_mb", [0.2, 256])
def test_an_epoch_has_every_action_once_and_shuffled(data, memory_mb):
    def epoch(seed):
        return list(data.batches(100, columns=[*PLACE, "reward", "terminated"], seed=seed, memory_mb=memory_mb))

    batches = epoch(1)
    assert {len(batch["step"]) for batch in batches[:-1]} == {100} and len(set(batches[0]["episode"])) > 20
    got = pl.concat(pl.DataFrame(batch) for batch in batches).sort(PLACE)
    want = data.polars("steps").filter(~pl.col("terminated")).select(*PLACE, "reward").collect()
    assert got.drop("terminated").equals(want) and got["terminated"].sum() == 600
    np.testing.assert_equal(epoch(1), batches)
    assert not np.array_equal(epoch(2)[0]["episode"], batches[0]["episode"])


def test_batches_look_a_step_ahead(data):
    episode = data.episode(7)
    (batch,) = data.batches(10_000, columns=[*PLACE, "mask", "next_features"], episodes=[7])
    np.testing.assert_array_equal(batch["mask"], episode.mask[batch["step"], batch["seat"]])
    np.testing.assert_array_equal(batch["next_features"], episode.features[batch["step"] + 1, batch["seat"]])


def test_each_batch_has_one_board_size(record, tmp_path):
    for index, size in enumerate([7, 9, 7]):
        part = record("halite4", "miner", "random", "--games=1", "--encoding=cells", f"--set=rules.size={size}")
        for name in "steps", "episodes":
            table = part.table(name)
            (tmp_path / name).mkdir(exist_ok=True)
            table = table.set_column(0, "episode", pa.array([index] * len(table)))
            pyarrow.parquet.write_table(table, tmp_path / name / f"part-{index + 9}.parquet")
    mixed = salvo.load(tmp_path)
    shapes = [batch["features"].shape for batch in mixed.batches(64)]
    assert {shape[1] for shape in shapes} == {7, 9} and sum(shape[0] < 64 for shape in shapes) <= 2
    assert sum(shape[0] for shape in shapes) == len(mixed.table("steps")) - 3 * 4


def test_tables_that_polars_rewrote_still_load(copy, tmp_path):
    whole = salvo.load(copy)
    for name, kept in ("steps", True), ("episodes", pl.col("episode") % 3 != 1):
        (tmp_path / name).mkdir()
        whole.polars(name).filter(kept).collect().write_parquet(tmp_path / name / "DATA.PARQUET")
    some = salvo.load(tmp_path)
    assert some.numbers == [0, 2, 3, 5, 6, 8, 9, 11] and some.names == whole.names
    np.testing.assert_array_equal(some.episode(5).features, whole.episode(5).features)
    assert set(next(some.batches(9999, columns=["episode"]))["episode"]) == set(some.numbers)
    for name in "steps", "units":
        assert set(some.table(name)["episode"].to_pylist()) == set(some.numbers)


def test_a_killed_writers_files_are_left_out(copy):
    steps = next((copy / "steps").iterdir())
    rows = len(salvo.load(copy).table("steps"))
    orphan = salvo.load(copy).table("steps", episodes=[0])
    with pa.ipc.new_file(steps.with_name("000000000012.arrow"), orphan.schema) as file:
        file.write_table(orphan.set_column(0, orphan.field(0), pa.array([12] * len(orphan))))
    steps.with_name(".000000000020.arrow").write_bytes(b"half")
    assert salvo.load(copy).scan("steps").count_rows() == len(salvo.load(copy).table("steps")) == rows


def test_bad_folders_are_explained(copy):
    with pytest.raises(salvo.SalvoError, match="does not exist"):
        salvo.load(copy / "nothing")
    with pytest.raises(salvo.SalvoError, match="is not UTF-8"):
        salvo.load(copy / "caf\udce9")
    with pytest.raises(TypeError, match="must be a list"):
        salvo.load(copy).table("steps", columns="reward")
    with pytest.raises(salvo.SalvoError, match="only a training run"):
        salvo.load(copy).table("metrics")
    with pytest.raises(salvo.SalvoError, match="no column 'rewards'"):
        salvo.load(copy).table("steps", columns=["rewards"])
    steps = next((copy / "steps").iterdir())
    table = salvo.load(copy).table("steps")
    pyarrow.parquet.write_table(table.replace_schema_metadata({"salvo.version": "2"}), steps)
    with pytest.raises(salvo.SalvoError, match="format version 2"):
        salvo.load(copy).episode(0)
    steps.write_bytes(b"ARROW1 and no more")
    for read in lambda data: data.episode(0), lambda data: data.table("events"):
        with pytest.raises(salvo.SalvoError, match=steps.name):
            read(salvo.load(copy))
    steps.unlink()
    with pytest.raises(salvo.SalvoError, match="has lost its file"):
        salvo.load(copy)


def with_types(change):
    def retype(table):
        def new(field):
            if field.name == "seed":
                return field.type
            return pa.list_(change(field.type.value_type)) if pa.types.is_list(field.type) else change(field.type)

        return table.cast(pa.schema([(field.name, new(field)) for field in table.schema]))

    return lambda table, path: pyarrow.parquet.write_table(retype(table), path)


def write_gzipped(table, path):
    pyarrow.parquet.write_table(table, path)
    path.write_bytes(gzip.compress(path.read_bytes()))


def write_categories(table, path):
    pl.DataFrame(table).with_columns(pl.col(pl.String).cast(pl.Categorical)).write_ipc(path)


REWRITES = {
    "narrow.parquet": with_types(lambda old: pa.int16() if pa.types.is_integer(old) else old),
    "floats.parquet": with_types(lambda old: old if old == pa.string() else pa.float64()),
    "gzipped.PARQUET.gz": write_gzipped,
    "categories.arrow": write_categories,
    "checksums.ipc": lambda table, path: pl.DataFrame(table).write_ipc(path, compression="lz4"),
}


@pytest.mark.parametrize("way", REWRITES)
def test_a_table_that_was_saved_as_one_file_reads_the_same(way, record, tmp_path):
    data = record("tiles", "greedy", "random", "--games=12")
    for name in "steps", "episodes":
        REWRITES[way](data.table(name), tmp_path / f"{name}.{way.split('.', 1)[1]}")
    assert command("dataset", "verify", tmp_path) == command("dataset", "verify", data.path)
    again = salvo.load(tmp_path)
    for column in "features", "mask", "action", "orders", "terminated":
        np.testing.assert_array_equal(getattr(again.episode(5), column), getattr(data.episode(5), column), strict=True)
    assert len(again.polars("steps").collect()) == again.scan("steps").count_rows() == len(data.table("steps"))


def test_an_episode_that_claims_a_huge_shape_is_refused(copy):
    path = next((copy / "episodes").iterdir())
    pl.read_ipc(path.read_bytes()).with_columns(turns=10**9).write_ipc(path)
    with pytest.raises(salvo.SalvoError, match=r"copy \[1\]: episode 0 .* the limit is 2048 MB"):
        salvo.load(copy).episode(0)


def test_a_run_has_metrics_while_it_writes_them(trained, tmp_path):
    lines = (trained("tiles") / "metrics.jsonl").read_text().splitlines()
    assert salvo.load(trained("tiles")).pandas("metrics")["update"].tolist() == list(range(1, len(lines) + 1))
    scored = json.dumps({**json.loads(lines[0]), "scores": [{"against": "greedy", "score": 0.25}]})
    (tmp_path / "metrics.jsonl").write_text("\r\n".join([lines[0], scored, '{"vers']), "utf-8-sig")
    run = salvo.load(tmp_path)
    assert run.table("metrics")["score_greedy"].to_pylist() == [None, 0.25] and len(run) == 0


@pytest.mark.parametrize("game", GAMES)
def test_every_seat_in_play_has_units(game, record):
    data = record(game, "random", "random", "--games=2")
    command("dataset", "verify", data.path)
    acting = data.polars("steps").filter(~pl.col("terminated")).select(PLACE)
    assert acting.join(data.polars("units"), on=PLACE, how="anti").collect().is_empty()
    moves = data.polars("events").filter(kind="move").with_columns(pl.col("step") + 1).collect()
    assert len(moves) > 0
    if game in ("tyckiting", "halite4"):  # elsewhere a mover may be gone by the next step
        assert moves.join(data.polars("units").collect(), on=[*PLACE, "unit", "x", "y"], how="anti").is_empty()


def test_hits_explain_the_hit_points(record):
    data = record("tyckiting", "hunter", "hunter", "--games=20")
    hits = data.polars("events").filter(kind="hit").group_by("episode", unit="target").agg(pl.sum("amount"))
    lost = data.polars("units").group_by("episode", "unit").agg(lost=pl.max("hp") - pl.min("hp"))
    both = lost.join(hits, on=["episode", "unit"], how="left").fill_null(0).collect()
    assert both["lost"].sum() > 0 and (both["lost"] == both["amount"]).all()


def test_events_explain_the_halite_fleets(record):
    data = record("halite4", "miner", "random", "--games=3")
    events, units = data.pandas("events"), data.pandas("units")
    last = units[units.step == units.groupby("episode").step.transform("max")]
    count = events.kind.value_counts()
    assert len(last) == 3 * 4 + count["spawn"] - count["die"] and count["convert"] > 0
    moved = events.groupby("kind").amount.sum()
    assert last.cargo.sum() == pytest.approx(moved["load"] - moved["unload"] - moved["die"] - moved["convert"])


def test_captures_explain_the_territory(record):
    data = record("halite1", "overkill", "cones", "--games=1")
    count, units = data.pandas("events").kind.value_counts(), data.pandas("units")
    assert (units.step == units.step.max()).sum() == 3 + count["capture"] - count["lose"]
    assert data.table("units", episodes=[]).num_rows == 0


def without_observations(data, folder):
    """Returns a copy whose later episodes are stored as a run stores large games."""
    for name in "steps", "episodes":
        table = data.scan(name).to_table()
        (folder / name).mkdir()
        for first, rows in (0, pyarrow.compute.field("episode") < 2), (2, pyarrow.compute.field("episode") >= 2):
            dropped = ["features", "scalars", "mask"] if first and name == "steps" else []
            pyarrow.parquet.write_table(table.filter(rows).drop(dropped), folder / name / f"{first:012}.parquet")
    return salvo.load(folder)


def test_observations_that_are_not_stored_are_computed(record, tmp_path, monkeypatch):
    whole = record("halite4", "miner", "random", "--games=5")
    data = without_observations(whole, tmp_path)
    for number in 1, 2, 4:
        for column in "features", "scalars", "mask", "action", "reward":
            np.testing.assert_array_equal(getattr(data.episode(number), column), getattr(whole.episode(number), column))
    got, want = (source.table("steps", episodes=[0, 1, 2, 4]) for source in (data, whole))
    assert pl.DataFrame(got).equals(pl.DataFrame(want))
    got, want = (source.batches(64, columns=["next_features", "mask", "reward"], seed=1) for source in (data, whole))
    np.testing.assert_equal(list(got), list(want))
    assert data.polars("steps").select("reward").collect().equals(whole.polars("steps").select("reward").collect())

    monkeypatch.setattr(salvo._dataset, "LARGEST_EPISODE", 1 << 10)
    assert len(data.table("steps", columns=["reward"])) == data.pandas("episodes").step_rows.sum()
    with pytest.raises(salvo.SalvoError, match="name the columns or episodes"):
        data.table("steps")


@pytest.mark.parametrize(
    ("game", "warmup", "variant"),
    [("halite1", "width=6 height=6", ""), ("halite4", "episodeSteps=6", "size=11 episodeSteps=9")],
)
def test_every_game_of_a_run_loads_under_its_own_rules(tmp_path, game, warmup, variant):
    rules = {"halite1": {"width": 8, "height": 8}, "halite4": {"size": 9, "episodeSteps": 12}}[game]
    settings = flags("rules", rules) + flags("ppo", {"shards": 2, "games": 8, "minibatches": 1})
    settings += flags("warmup", {"rules": warmup, "updates": 4}) + flags("vary", {"rules": variant, "share": 0.5})
    settings += ["--set=net.width=16", "--set=progress.share=0", "--set=teacher.updates=0"]
    command("train", game, "--steps=30k", "--out", tmp_path, *settings)
    data = salvo.load(tmp_path)
    assert len(set(data.pandas("episodes").rules)) == 2 + bool(variant)
    for episode in data:
        assert episode.features.shape[2:] == tuple(episode.info["shape"]) and episode.features.any()
        assert episode.mask.any() and len(episode.names.features) == episode.info["shape"][-1]
    acted = data.pandas("steps", columns=["terminated", "truncated"]).query("not (terminated or truncated)")
    assert sum(len(batch["features"]) for batch in data.batches(256)) == len(acted)


def test_each_episode_has_the_names_of_its_own_rules(record, tmp_path):
    call = "tyckiting", "hunter", "random", "--games=1", "--encoding=planes"
    parts = [record(*call, f"--set=rules.bots={bots}") for bots in (3, 2)]
    for name in "steps", "episodes":
        first, second = (part.table(name) for part in parts)
        second = second.set_column(0, second.field(0), pyarrow.compute.add(second["episode"], 1))
        pyarrow.parquet.write_table(pa.concat_tables([first, second]), tmp_path / f"{name}.parquet")
    assert parts[0].names != parts[1].names
    assert [episode.names for episode in salvo.load(tmp_path)] == [part.names for part in parts]
