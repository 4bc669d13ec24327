const assert = require("node:assert/strict");
const { MARKUP, cells, pageTest, replayOf } = require("./harness.js");

const read = (page) => page.getByText("Still reading").waitFor({ state: "hidden" });
const choose = (page, name, value) => page.selectOption(`[name=${name}]`, value);

for (const [fixture, listed] of [["dataset", 14], ["dataset file", 12]]) {
  pageTest(`episodes open from a list: ${fixture}`, fixture, async (page) => {
    await read(page);
    const rows = await cells(".games");
    assert.equal(rows.length, listed);
    assert.ok(rows.every((row) => row[1].includes(MARKUP)));
    await page.getByRole("link", { name: "▶ 13" }).click();
    assert.equal(await page.textContent(".clock"), `round 0 of ${rows.at(-1).at(-1)}`);
    assert.match(await page.textContent(".intent"), /with a chance of \d/);
    await page.getByText("All games").click();
    await page.waitForSelector(".games");
  });
}

pageTest("replays open from a folder", "folder", async (page) => {
  await read(page);
  await choose(page, "fault", "with");
  assert.match((await cells(".games")).find((row) => row[1].includes("script-timeout"))[1], /fault: timeout/);
  assert.equal(await page.getByText("default-spurious-vs-spurious").count(), 0);
  await choose(page, "fault", "without");
  await page.getByText("default-spurious-vs-spurious").click();
  assert.equal(await page.textContent(".clock"), `turn 0 of ${replayOf("tiles").turns.length}`);
});

// The bot clumsy crashes on the board Hourglass, and else plays well.
pageTest("a list is filtered and sorted, and finds what losses share", "clumsy", async (page) => {
  await read(page);
  const all = await cells(".games");
  const column = async (index) => (await cells(".games")).map((row) => row[index]);
  const numbersOf = (keep) => all.filter(keep).map(([number]) => number);
  assert.equal(await page.getByText("have in common").count(), 0);
  await choose(page, "agent", "clumsy");
  await choose(page, "result", "lost");
  assert.deepEqual(await column(0), numbersOf((row) => row[1].includes("random won")));
  assert.deepEqual((await page.locator(".common b").allTextContents()).slice(0, 2), ["All 8 were on the board Hourglass", "All 8 were games in which it had a fault"]);
  assert.doesNotMatch(await page.textContent(".common"), /seat|against/);
  await page.locator(".games a").first().click();
  await page.getByText("All games").click();
  await page.waitForSelector(".games");
  assert.equal((await column(0)).length, 8);

  await choose(page, "result", "");
  for (const [sort, first] of [["result", /random won/], ["fault", /fault: crash/]]) {
    await choose(page, "sort", sort);
    assert.deepEqual((await column(1)).map((players) => first.test(players)), all.map((_, i) => i < 8));
  }
  await choose(page, "agent", "");
  await choose(page, "sort", "agent");
  assert.deepEqual((await column(1)).map((players) => players.startsWith("clumsy")), all.map((_, i) => i < 20));
  await choose(page, "sort", "longest");
  await page.fill("[name=from]", "2");
  await page.fill("[name=to]", "4");
  const lengths = all.map((row) => row[3]).filter((turns) => turns >= 2 && turns <= 4).sort().reverse();
  assert.ok(new Set(lengths).size > 1 && lengths.length < 32);
  assert.deepEqual(await column(3), lengths);
  await choose(page, "agent", "clumsy");
});

pageTest("a folder of one agent's losses says what they share", "losses", async (page) => {
  await read(page);
  assert.match(await page.locator(".card", { has: page.locator(".common") }).textContent(), /8 losses of clumsy.*All 8 were on the board Hourglass.*They took 1 turn.*none of its other games/);
});
