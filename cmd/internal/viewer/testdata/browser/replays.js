const assert = require("node:assert/strict");
const { MARKUP, assertInSight, cells, look, measure, pageTest, replayOf, seatColour, setTheme, toPhoneSize, turnOf } = require("./harness.js");

const ROW = Math.sqrt(3) / 2;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const picture = (page) => page.$eval(".board", (board) => board.toDataURL());
const pressed = (page) => page.textContent(".screen [aria-pressed=true]");

pageTest("the controls move through a game", "halite1#turn=40", async (page) => {
  const last = replayOf("halite1").num_frames - 1;
  assert.equal(await page.textContent(".clock"), `turn 40 of ${last}`);
  for (const [key, turn] of [["ArrowRight", 41], ["Shift+ArrowLeft", 31], ["End", last], ["ArrowRight", last], ["Home", 0]]) {
    await page.keyboard.press(key);
    assert.equal(await turnOf(), turn);
  }
  await page.getByRole("slider").fill("100");
  await page.getByLabel("Step back").click();
  assert.equal(await turnOf(), 99);
  await page.keyboard.press("-");
  assert.equal(await page.getByLabel("Speed").inputValue(), "0.5");
  await page.getByLabel("Play").click();
  await page.waitForFunction(() => Number(document.querySelector("input[type=range]").value) > 100);
  await page.keyboard.press(" ");
  assert.equal(await page.getByLabel("Play").count(), 1);
  await page.locator(".u-over").click({ position: { x: 1, y: 30 } });
  assert.ok((await turnOf()) < 3);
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
    await setTheme(colorScheme);
    await page.waitForFunction(() => document.querySelector(".board").width !== 300);
    assert.deepEqual(await look([width, height], x + 0.5 - width / 2, y + 0.5 - height / 2, true), { words, colour: await seatColour(owner - 1) });
  }
});

pageTest("Space Tyckiting shows the truth, or only what a team was told", "tyckiting", async (page) => {
  const log = replayOf("tyckiting").filter(({ type }) => type === "round");
  const radius = log[0].config.fieldRadius;
  const lookAt = ({ x, y }) => look([2 * radius + 1.6, (2 * radius + 1) * ROW + 1.7], x + y / 2 + 0.32, ROW * y);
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
  await assertInSight(".events", true);
  await toPhoneSize();
  await assertInSight(".events", true);
  assert.deepEqual(await measure(1), log[round].teams.map(({ bots }) => sum(bots.map(({ hp }) => Math.max(hp, 0)))));
});

pageTest("Haunted Tiles shows wear and falls", "tiles#turn=9", async (page) => {
  const { turns, result } = replayOf("tiles");
  for (const [column, strength] of turns[9].state.tileStates[1].entries()) {
    assert.equal((await look([7.6, 7.6], column - 3, -2)).words.split(" · monster")[0], `(${column}, 1) · strength ${strength}`);
  }
  assert.equal(await page.locator(".verdict").isVisible(), false);
  await toPhoneSize();
  await assertInSight(".events", true);
  await page.keyboard.press("End");
  assert.deepEqual(await measure(2), [result.landings.home, result.landings.away]);
  assert.match(await page.textContent(".events"), /and falls/);
  assert.match(await page.textContent(".verdict"), new RegExp(`^A draw. The last monsters of both sides fell together, after ${result.landings.home} landings each`));
});

pageTest("Halite IV shows banks, ships and halite", "halite4#turn=12", async (page) => {
  const { players, halite } = replayOf("halite4").steps[12][0].observation;
  assert.deepEqual(await measure(1), players.map(([bank]) => Math.floor(bank)));
  assert.deepEqual(await measure(4), players.map(([, yards]) => Object.keys(yards).length));
  const [id, [pos, cargo]] = players.flatMap(([, , ships]) => Object.entries(ships))[0];
  const { words } = await look([7, 7], (pos % 7) - 3, Math.floor(pos / 7) - 3);
  assert.match(words, new RegExp(`halite ${Math.floor(halite[pos])} .*ship ${id} of .*, cargo ${cargo}$`));
  await page.locator(".u-over").hover();
  const turn = Number(/\d+/.exec(await page.textContent(".tip .muted")));
  assert.ok(turn > 12);
  assert.deepEqual((await page.locator(".tip b").allTextContents()).map((text) => Number(text.replaceAll(",", ""))), replayOf("halite4").steps[turn][0].observation.players.map(([bank]) => Math.floor(bank)));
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
  assert.equal(await page.textContent(".given"), "none");
  await page.keyboard.press("ArrowRight");
  assert.match(await page.textContent(".given"), /^lanes: \[\d+,\d+\]$/);
  assert.deepEqual(await measure(1), [2, 2]);
});

pageTest("a network's chances are drawn on the field", "learned#turn=1", async (page) => {
  assert.equal(await page.locator(".shares").count(), 3);
  assert.equal(await page.getByRole("button", { name: `What ${MARKUP} knows` }).count(), 1);
  await page.waitForFunction(() => document.querySelector(".board").width !== 300);
  const withChances = await picture(page);
  assert.equal(await page.locator(".shares .chosen").count(), 3);
  const [, kind, x, y] = /chose (\w+) \((-?\d+), (-?\d+)\)/.exec(await page.textContent(".intent"));
  const lookBeside = (aside) => look([29.6, 29 * ROW + 1.7], Number(x) + y / 2 + aside, ROW * y);
  assert.match((await lookBeside(0)).words, new RegExp(`bot 1 ${kind} [\\d.]+%, chosen`));
  const ring = (await lookBeside(-0.68)).colour;
  await page.getByText("On the board").click();
  assert.notEqual(await picture(page), withChances);
  assert.notEqual((await lookBeside(-0.68)).colour, ring);
  await page.getByText("On the board").click();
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

pageTest("a turn and its view are copied, and outlast a reload and a theme", "tyckiting", async (page) => {
  await page.getByRole("slider").fill("7");
  await page.keyboard.press("v");
  const view = await pressed(page);
  await page.getByText("Link to this round").click();
  await page.getByText("copied").waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), page.url().replace(/#.*/, "#turn=7&view=0"));
  await page.keyboard.press("ArrowRight");
  await setTheme("dark");
  assert.deepEqual([await turnOf(), await pressed(page)], [8, view]);
  await page.reload();
  assert.deepEqual([await turnOf(), await pressed(page)], [8, view]);
});

pageTest("Space and V work wherever the focus is", "learned", async (page) => {
  await page.getByLabel("Speed").selectOption("0.25");
  for (const focus of ["select", "input[type=range]", "summary", "text=On the board", "text=The truth", "[aria-label='Step back']"]) {
    const view = await pressed(page);
    await page.focus(focus);
    await page.keyboard.press("Shift+V");
    await page.keyboard.press(" ");
    assert.equal(await page.getByLabel("Pause").count(), 1, focus);
    assert.notEqual(await pressed(page), view, focus);
    await page.keyboard.press(" ");
  }
  assert.equal(await page.locator("details[open]").count(), 0);
});

pageTest("a finger scrolls over a chart, and seeks only with a tap", "halite4#turn=5", async (page) => {
  await page.locator(".u-over").scrollIntoViewIfNeeded();
  const [{ x, y, width }, top] = [await page.locator(".u-over").boundingBox(), await page.evaluate(() => scrollY)];
  const device = await page.context().newCDPSession(page);
  for (const [type, down] of [["touchStart", 0], ["touchMove", 20], ["touchMove", 60], ["touchMove", 61], ["touchCancel"]]) {
    await device.send("Input.dispatchTouchEvent", { type, touchPoints: down === undefined ? [] : [{ x: x + width - 5, y: y + 10 + down }] });
  }
  await page.waitForFunction((top) => scrollY < top, top);
  assert.equal(await turnOf(), 5);
  await page.locator(".u-over").tap({ position: { x: width / 2, y: 50 } });
  assert.ok(Math.abs((await turnOf()) - replayOf("halite4").steps.length / 2) < 2);
}, "phone");

pageTest("a value that is a unit's is not called a win", "halite4 onlooker#turn=3", async (page) => {
  const caption = await page.locator(".card", { hasText: "Its value" }).textContent();
  assert.match(caption, /mean over its units/);
  assert.doesNotMatch(caption, /a win pays/);
});

pageTest("a side that never started makes no moves", "unstarted", async (page) => {
  assert.match(await page.textContent(".intent"), /gave no orders/);
  await page.keyboard.press("End");
  assert.equal(await page.locator(".events p").count(), 0);
  assert.match(await page.textContent(".verdict"), / won\. .* gave no moves\.$/);
});
