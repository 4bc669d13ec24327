const assert = require("node:assert/strict");
const { appendFileSync, readFileSync, writeFileSync } = require("node:fs");
const { MARKUP, assertInSight, cells, made, measure, pageTest, screenshots, setTheme, toPhoneSize } = require("./harness.js");

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

pageTest("a tournament shows its result and its games", "tournament", async (page) => {
  const { agents, cross } = JSON.parse(made.result);
  const ranked = agents.toSorted((a, b) => b.rating.elo - a.rating.elo);
  assert.deepEqual((await cells(".standings")).map(([name, estimate]) => [name, estimate.split(" ")[0]]), ranked.map(({ name, score }) => [name, score.toFixed(3)]));
  assert.equal((await cells(".cross"))[0][3], cross[agents.indexOf(ranked[0])][agents.indexOf(ranked[2])].score.toFixed(2));
  const [, players, , turns] = (await cells(".games"))[0];
  assert.ok(players.includes(ranked[0].name) && players.includes(ranked[1].name));
  await toPhoneSize();
  await assertInSight(".standings .bounds, .standings .interval");
  assert.equal(await page.locator(".standings .bounds").count(), 2 * agents.length);
  await screenshots("tournament");
  await page.locator(".games a").first().click();
  assert.equal(await page.textContent(".clock"), `round 0 of ${turns}`);
  const [winner] = (await cells(".players")).find((row) => row.at(-1) === "won");
  assert.ok(players.includes(`${winner} won`));
});

pageTest("runs are overlaid", "two runs", async (page) => {
  assert.equal(await page.getByText("How strong?").count(), 2);
  assert.equal(await page.locator(".legend").first().locator(".name").count(), 2);
  assert.deepEqual((await cells(".settings")).find(([key]) => key === "encoding.name"), ["encoding.name", "chase", "planes"]);
  await toPhoneSize();
  await assertInSight(".settings td, .settings th");
});

pageTest("a group is one band", "group", async (page) => {
  assert.equal(await page.getByText("How strong?").count(), 1);
  assert.equal(await page.locator(".legend").last().locator(".name").count(), 2);
  assert.deepEqual((await cells(".settings")).find(([key]) => key === "seed"), ["seed", "4, 5", "1"]);
  await toPhoneSize();
  await assertInSight(".group .bounds");
});

pageTest("a run is followed as it trains", "followed", async (page) => {
  const last = JSON.parse(readFileSync(`${made.run}/metrics.jsonl`, "utf8").trim().split("\n").at(-1));
  const legend = (title) => page.locator(".card", { has: page.getByRole("heading", { name: title }) }).locator(".legend b").textContent();
  assert.equal(Number(await legend("Entropy")), Number(last.entropy.toPrecision(3)));
  assert.ok((await page.textContent(".cross")).includes(MARKUP));
  const scores = [{ against: MARKUP, games: 50, score: 0.62, low: 0.5, high: 0.7 }];
  appendFileSync(`${made.run}/notes.jsonl`, [{ warning: MARKUP }, { exploit: { steps: 9, games: 2000, score: 0.81, low: 0.8, high: 0.9 } }].map((n) => JSON.stringify({ version: 1, steps: 5, ...n }) + "\n").join(""));
  const rung = (name, seconds, elo) => ({ name, seconds, steps: 1e5 * seconds, games: 99, elo, low: elo - 30, high: elo + 30 });
  writeFileSync(`${made.run}/ladder.json`, JSON.stringify({
    version: 1, zero: "champion", verdict: "improving", outlook: "More time should pay.",
    rungs: [rung("a", 2, -700), rung("b", 60, -90), rung("c", 3600, 120)], marks: [rung(MARKUP, 0, -400), rung("champion", 0, 0)],
    attacks: [60, 3600].map((seconds, i) => ({ steps: 1e5 * seconds, seconds, exploit: { steps: 9, games: 500, score: 0.7 - i / 10, low: 0.5, high: 0.8 } })),
  }));
  appendFileSync(`${made.run}/metrics.jsonl`, JSON.stringify({ ...last, steps: 5e6, entropy: 1.25, scores }) + "\n");
  await page.getByText(`0.620 against ${MARKUP}`).waitFor();
  assert.deepEqual([await legend("Entropy"), await legend("Score against")], ["1.25", "0.62"]);
  assert.equal(await page.textContent(".alert li"), MARKUP);
  const ratings = page.locator(".card", { has: page.getByRole("heading", { name: "Strength against time" }) }).locator(".legend > span");
  assert.deepEqual((await ratings.allTextContents()).map((text) => text.replace("−", "-")), ["this run120", "champion0", `${MARKUP}-400`]);
  assert.equal(await legend("Exploitability against time"), "0.60");
  await page.getByText("More time should pay.").waitFor();
  assert.equal((await cells(".exploits"))[0][2], "0.810 0.800 to 0.900");
  await page.locator(".card", { hasText: "Score against each bot" }).locator(".u-over").hover();
  assert.match(await page.textContent(".tip:visible"), /at step 5,000,000.*0\.62 \(0\.50 to 0\.70\)/);
  await page.getByText("Settings", { exact: true }).click();
  await toPhoneSize();
  await assertInSight(".bounds, .interval, .settings td");
});

pageTest("an exploiter's report says whom it attacks", "exploiter", async (page) => {
  assert.ok((await page.textContent("header")).includes(`an exploiter of ${made.run}`));
  assert.equal(await page.getByText(`How well does it exploit ${made.run}?`).count(), 1);
  assert.equal(await page.getByText("Not measured yet").count(), 0);
  await page.getByText("Settings", { exact: true }).click();
  await toPhoneSize();
  await assertInSight(".bounds, .interval, .settings td");
  const linesOfKey = await page.getByText("ppo.learning_rate", { exact: true }).evaluate((cell) => {
    const text = new Range();
    text.selectNodeContents(cell);
    return text.getClientRects().length;
  });
  assert.equal(linesOfKey, 1);
});

pageTest("the spectator shows game after game, and keeps them", "spectator", async (page) => {
  await page.getByText("waiting", { exact: true }).waitFor();
  const finalHitPoints = [];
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
    await page.locator("header .badge", { hasText: /won|draw/ }).waitFor();
    await page.getByText("round 5 of 5").waitFor();
    assert.equal((await cells(".players"))[0][0], teamName);
    assert.equal((await measure(1))[0], sum(end.you.bots.map(({ hp }) => Math.max(hp, 0))));
    finalHitPoints.push(await measure(1));
  }
  await page.locator(".games tr", { hasText: "second" }).waitFor();
  await screenshots("spectator");
  await setTheme("dark");
  await page.getByText("round 5 of 5").waitFor();
  assert.deepEqual(await measure(1), finalHitPoints[1]);
  await page.reload();
  await page.locator(".games tr", { hasText: MARKUP }).click();
  await page.getByText("round 0 of 5").waitFor();
  await page.keyboard.press("End");
  assert.deepEqual([(await cells(".players"))[0][0], await measure(1)], [MARKUP, finalHitPoints[0]]);
});
