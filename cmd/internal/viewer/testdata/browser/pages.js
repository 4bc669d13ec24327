const assert = require("node:assert/strict");
const { appendFileSync, readFileSync } = require("node:fs");
const { cells, look, made, measure, pageTest, replayOf, seatColour } = require("./harness.js");

const MARKUP = "</script><b>";
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const turnOf = async (page) => Number(/\d+/.exec(await page.textContent(".clock")));
const picture = (page) => page.$eval(".board", (board) => board.toDataURL());

pageTest("the controls move through a game", "halite1#turn=40", async (page) => {
  const last = replayOf("halite1").num_frames - 1;
  assert.equal(await page.textContent(".clock"), `turn 40 of ${last}`);
  for (const [key, turn] of [["ArrowRight", 41], ["Shift+ArrowLeft", 31], ["End", last], ["ArrowRight", last], ["Home", 0]]) {
    await page.keyboard.press(key);
    assert.equal(await turnOf(page), turn);
  }
  await page.getByRole("slider").fill("100");
  await page.getByLabel("Step back").click();
  assert.equal(await turnOf(page), 99);
  assert.match(await page.getByText("Link to this turn").getAttribute("href"), /turn=99/);
  await page.keyboard.press("-");
  assert.equal(await page.getByLabel("Speed").inputValue(), "0.5");
  await page.getByLabel("Play").click();
  await page.waitForFunction(() => Number(document.querySelector("input[type=range]").value) > 100);
  await page.keyboard.press(" ");
  assert.equal(await page.getByLabel("Play").count(), 1);
  await page.locator(".u-over").click({ position: { x: 1, y: 30 } });
  assert.ok((await turnOf(page)) < 3);
  await page.getByLabel("Speed").selectOption("8");
  await page.getByRole("slider").fill(String(last - 5));
  await page.getByLabel("Play").click();
  await page.getByText(`turn ${last} of`).waitFor();
});

pageTest("Halite I shows the replay's sites, in both themes", "halite1#turn=120&view=owner", async (page) => {
  const { frames, productions, player_names: names, width, height } = replayOf("halite1");
  const sites = frames[120].flat();
  assert.deepEqual(await measure(1), names.map((_, seat) => sites.filter(([owner]) => owner === seat + 1).length));
  assert.deepEqual(await measure(3), names.map((_, seat) => sum(sites.map(([owner, strength]) => (owner === seat + 1 ? strength : 0)))));
  const site = sites.findLastIndex(([owner]) => owner > 0);
  const [x, y, [owner, strength]] = [site % width, Math.floor(site / width), sites[site]];
  const words = `(${x}, ${y}) · ${names[owner - 1]} · strength ${strength} · production ${productions[y][x]}`;
  for (const colorScheme of ["dark", "light"]) {
    const old = await page.$(".board");
    await page.emulateMedia({ colorScheme });
    await old.waitForElementState("hidden");
    await page.waitForFunction(() => document.querySelector(".board").width !== 300);
    assert.deepEqual(await look([width, height], x + 0.5 - width / 2, y + 0.5 - height / 2, true), { words, colour: await seatColour(owner - 1) });
  }
});

pageTest("Space Tyckiting shows the truth, or only what a team was told", "tyckiting", async (page) => {
  const log = replayOf("tyckiting").filter(({ type }) => type === "round");
  const [radius, row] = [log[0].config.fieldRadius, Math.sqrt(3) / 2];
  const lookAt = ({ x, y }) => look([2 * radius + 1.6, (2 * radius + 1) * row + 1.7], x + y / 2 + 0.32, row * y);
  const [own, enemy] = log[0].teams.map(({ bots }) => bots[0]);
  const unseen = log[0].asteroids.find((a) => !log[0].events.some(({ pos }) => pos?.x === a.x && pos.y === a.y));
  assert.ok(!log[0].events.some(({ event, botId }) => event === "see" && botId === enemy.botId));
  assert.equal((await lookAt(enemy.pos)).colour, await seatColour(1));
  assert.match((await lookAt(unseen)).words, /asteroid/);
  await page.locator(".screen .choices button").nth(1).click();
  assert.equal((await lookAt(own.pos)).colour, await seatColour(0));
  assert.notEqual((await lookAt(enemy.pos)).colour, await seatColour(1));
  assert.equal((await lookAt(enemy.pos)).words, `(${enemy.pos.x}, ${enemy.pos.y})`);
  assert.doesNotMatch((await lookAt(unseen)).words, /asteroid/);
  await page.keyboard.press("v");
  await page.keyboard.press("v");
  const round = log.findIndex(({ events }) => events.some(({ event }) => event === "die"));
  await page.getByRole("slider").fill(String(round));
  assert.match(await page.textContent(".events"), /is destroyed/);
  assert.deepEqual(await measure(1), log[round].teams.map(({ bots }) => sum(bots.map(({ hp }) => Math.max(hp, 0)))));
});

pageTest("Haunted Tiles shows wear and falls", "tiles#turn=9", async (page) => {
  const { turns, result } = replayOf("tiles");
  for (const [column, strength] of turns[9].state.tileStates[1].entries()) {
    assert.equal((await look([7.6, 7.6], column - 3, -2)).words.split(" · monster")[0], `(${column}, 1) · strength ${strength}`);
  }
  await page.keyboard.press("End");
  assert.deepEqual(await measure(2), [result.landings.home, result.landings.away]);
  assert.match(await page.textContent(".events"), /and falls/);
});

pageTest("Halite IV shows banks, ships and halite", "halite4#turn=12", async () => {
  const { players, halite } = replayOf("halite4").steps[12][0].observation;
  assert.deepEqual(await measure(1), players.map(([bank]) => Math.floor(bank)));
  assert.deepEqual(await measure(4), players.map(([, yards]) => Object.keys(yards).length));
  const [id, [pos, cargo]] = players.flatMap(([, , ships]) => Object.entries(ships))[0];
  const { words } = await look([7, 7], (pos % 7) - 3, Math.floor(pos / 7) - 3);
  assert.match(words, new RegExp(`halite ${Math.floor(halite[pos])} .*ship ${id} of .*, cargo ${cargo}$`));
});

pageTest("a scene may be text alone, and a seat's may differ from the truth", "text#turn=1", async (page) => {
  assert.equal(await page.locator(".board").isVisible(), false);
  assert.equal(await page.textContent("pre.view"), `${MARKUP} for -1`);
  assert.equal(await page.textContent(".events"), `${MARKUP} waits`);
  await page.keyboard.press("v");
  assert.equal(await page.textContent("pre.view"), `${MARKUP} for 0`);
});

pageTest("a game without scenes shows views and orders", "toy", async (page) => {
  assert.equal((await cells(".players"))[0][0], MARKUP);
  assert.equal(await page.textContent(".orders"), "none");
  await page.keyboard.press("ArrowRight");
  assert.match(await page.textContent(".orders"), /^lanes: \[\d+,\d+\]$/);
  assert.deepEqual(await measure(1), [2, 2]);
});

pageTest("a network's chances are drawn on the field", "learned#turn=1", async (page) => {
  assert.equal(await page.locator(".shares").count(), 3);
  assert.equal(await page.getByRole("button", { name: `What ${MARKUP} knows` }).count(), 1);
  await page.waitForFunction(() => document.querySelector(".board").width !== 300);
  const withChances = await picture(page);
  await page.getByRole("checkbox").uncheck();
  assert.notEqual(await picture(page), withChances);
  await page.click("summary");
  await page.locator(".features data").nth(100).waitFor();
});

pageTest("a board's channels are pictures", "planes", async (page) => {
  await page.click("summary");
  await page.locator(".channels canvas").nth(5).waitFor();
});

pageTest("any policy can look at a recorded game", "onlooker", async (page) => {
  await page.getByRole("button", { name: "(seat 2)" }).click();
  assert.match(await page.textContent("summary"), /sees in the seat of/);
});

for (const [fixture, listed] of [["dataset", 14], ["dataset file", 12]]) {
  pageTest(`episodes open from a list: ${fixture}`, fixture, async (page) => {
    const rows = await cells(".games");
    assert.equal(rows.length, listed);
    assert.ok(rows.every((row) => row[1].includes(MARKUP)));
    await page.getByRole("link", { name: "▶ 13" }).click();
    assert.equal(await page.textContent(".clock"), `round 0 of ${rows.at(-1)[2]}`);
    assert.match(await page.textContent(".intent"), /with a chance of \d/);
    await page.getByText("All games").click();
    await page.waitForSelector(".games");
  });
}

pageTest("replays open from a folder", "folder", async (page) => {
  await page.getByText("default-spurious-vs-spurious").click();
  assert.equal(await page.textContent(".clock"), `turn 0 of ${replayOf("tiles").turns.length}`);
});

pageTest("a tournament shows its result and its games", "tournament", async (page) => {
  const { agents, cross } = JSON.parse(made.result);
  const ranked = agents.toSorted((a, b) => b.rating.elo - a.rating.elo);
  assert.deepEqual((await cells(".standings")).map((row) => row.slice(0, 2)), ranked.map(({ name, score }) => [name, score.toFixed(3)]));
  assert.equal((await cells(".cross"))[0][3], cross[agents.indexOf(ranked[0])][agents.indexOf(ranked[2])].score.toFixed(2));
  const [, players, turns] = (await cells(".games"))[0];
  await page.locator(".games a").first().click();
  assert.equal(await page.textContent(".clock"), `round 0 of ${turns}`);
  const [winner] = (await cells(".players")).find((row) => row.at(-1) === "won");
  assert.ok(players.includes(`${winner} won`));
});

pageTest("runs are overlaid", "two runs", async (page) => {
  assert.equal(await page.getByText("How strong?").count(), 2);
  assert.equal(await page.locator(".legend").first().locator(".name").count(), 2);
  assert.deepEqual((await cells(".settings")).find(([key]) => key === "encoding.name"), ["encoding.name", "chase", "planes"]);
});

pageTest("a group is one band", "group", async (page) => {
  assert.equal(await page.getByText("How strong?").count(), 1);
  assert.equal(await page.locator(".legend").first().locator(".name").count(), 2);
  assert.deepEqual((await cells(".settings")).find(([key]) => key === "seed"), ["seed", "4, 5", "1"]);
});

pageTest("a run is followed as it trains", "followed", async (page) => {
  const last = JSON.parse(readFileSync(`${made.run}/metrics.jsonl`, "utf8").trim().split("\n").at(-1));
  const legend = (title) => page.locator(".card", { has: page.getByRole("heading", { name: title }) }).locator(".legend b").textContent();
  assert.equal(Number(await legend("Entropy")), Number(last.entropy.toPrecision(3)));
  assert.ok((await page.textContent(".cross")).includes(MARKUP));
  const scores = [{ against: MARKUP, games: 50, score: 0.62, low: 0.5, high: 0.7 }];
  appendFileSync(`${made.run}/notes.jsonl`, [{ warning: MARKUP }, { exploit: { steps: 9, games: 2000, score: 0.81, low: 0.8, high: 0.9 } }].map((n) => JSON.stringify({ version: 1, steps: 5, ...n }) + "\n").join(""));
  appendFileSync(`${made.run}/metrics.jsonl`, JSON.stringify({ ...last, steps: 5e6, entropy: 1.25, scores }) + "\n");
  await page.getByText(`0.620 against ${MARKUP}`).waitFor();
  assert.deepEqual([await legend("Entropy"), await legend("Score against")], ["1.25", "0.62"]);
  assert.equal(await page.textContent(".alert li"), MARKUP);
  assert.equal((await cells(".exploits"))[0][2], "0.810");
});

pageTest("the spectator shows game after game", "spectator", async (page) => {
  await page.getByText("waiting", { exact: true }).waitFor();
  for (const teamName of [MARKUP, "second"]) {
    const end = await page.evaluate((teamName) => new Promise((resolve) => {
      const socket = new WebSocket(`ws://${location.host}/`);
      const answers = { connected: { type: "join", teamName }, events: { type: "actions", roundId: 0, actions: [] } };
      socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (message.type === "end") resolve(message);
        if (answers[message.type] && !(message.roundId >= 5)) socket.send(JSON.stringify(answers[message.type]));
      };
    }), teamName);
    await page.locator(".players .name", { hasText: teamName }).waitFor();
    await page.locator("header .badge", { hasText: /won|tie/ }).waitFor();
    await page.getByText("round 5 of 5").waitFor();
    assert.equal((await cells(".players"))[0][0], teamName);
    assert.equal((await measure(1))[0], sum(end.you.bots.map(({ hp }) => Math.max(hp, 0))));
  }
});
