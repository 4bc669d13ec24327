const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { MARKUP, assertInSight, cells, colourAt, excuse, made, pageTest, screenshots, seatColour, setTheme } = require("./harness.js");

const ROW = Math.sqrt(3) / 2;
const HEX = { extent: [29.6, 29 * ROW + 1.7], centre: ({ x, y }) => [x + y / 2, ROW * y], scale: Number };
const SQUARE = { extent: [7.6, 7.6], centre: ({ x, y }) => [x - 3, y - 3], scale: Math.floor };

// Plays by clicks alone, or taps. It keeps all that the server has sent of the game.
async function sitDown(page, device, { extent, centre, scale }) {
  const sent = [];
  const listen = (response) => response.url().includes("/play") && sent.push(response.json());
  page.on("response", listen);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.reload();
  await page.waitForSelector(".orders");
  const point = (x, y) => (device === "phone" ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
  const press = async (text) => point(...await page.locator(".orders button", { hasText: text }).first().evaluate((button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }));
  return {
    press,
    status: () => sent.at(-1),
    async pick(cell) {
      const { x, y, width, height } = await page.locator(".board").boundingBox();
      const [across, down] = centre(cell).map((units) => units * scale(Math.min(width / extent[0], height / extent[1])));
      await point(x + width / 2 + across, y + height / 2 + down);
    },
    // Reports whether the game goes on.
    async endTurn() {
      const before = await page.textContent("header .badge");
      await press("End turn");
      await page.waitForFunction((before) => document.querySelector(".verdict b") || ![before, "waiting for the others"].includes(document.querySelector("header .badge").textContent), before);
      return (await page.locator(".orders").count()) > 0;
    },
    // The Go test verifies what is saved.
    async save(name) {
      page.off("response", listen);
      const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save replay").click()]);
      await download.saveAs(join(made.saved, `${name}-${download.suggestedFilename()}`));
      return { replay: JSON.parse(readFileSync(await download.path())), statuses: await Promise.all(sent) };
    },
  };
}

const ordersShown = (page) => page.locator(".units button:visible span").allTextContents();

for (const device of ["desktop", "phone"]) {
  pageTest(`a whole game of Space Tyckiting on a ${device}`, `tyckiting on a ${device}`, async (page) => {
    const table = await sitDown(page, device, HEX);
    await assertInSight(".board, .orders", true);
    const { units: [first, second] } = await table.status();
    const step = { x: first.at.x - Math.sign(first.at.x || 1), y: first.at.y };
    await table.pick(step);
    await table.press("radar");
    await table.pick({ x: -14, y: 14 });
    await table.press("cannon");
    await table.pick(second.at);
    const opening = [["move", step], ["radar", { x: -14, y: 14 }], ["cannon", second.at]];
    const words = opening.map(([kind, { x, y }]) => `${kind} (${x}, ${y})`);
    assert.deepEqual(await ordersShown(page), words);
    await page.reload();
    await page.waitForSelector(".orders");
    assert.deepEqual(await ordersShown(page), words);
    await table.press("Hint");
    await screenshots("play tyckiting");
    const given = [opening];
    for (let round = 2; await table.endTurn(); round++) {
      const { units, hint } = await table.status();
      // All wait in round 2, which must not repeat round 1.
      await table.press(round === 2 ? "wait" : "Take it");
      given.push(round === 2 ? [] : hint.flatMap(([best], unit) => (units[unit].reaches && best.kind !== "wait" ? [[best.kind, { x: best.x, y: best.y }]] : [])));
    }
    assert.match(await page.textContent(".verdict"), /^(human won|dummy won|A draw)\. The rounds ran out/);
    const { replay, statuses } = await table.save(device);
    const rounds = replay.filter(({ type }) => type === "round");
    assert.deepEqual(rounds.slice(1, 1 + given.length).map(({ actions }) => actions.filter(({ botId }) => botId < 3).map(({ type, pos }) => [type, pos])), given);

    // All that was sent of the enemy is a sighting or an echo that the log has.
    const scenes = statuses.flatMap(({ turns = [] }) => turns).map(({ first, frames: [views] }) => ({ first, views }));
    const contacts = scenes.flatMap(({ first, views }) => views.flatMap(({ marks, pieces }) => [...marks, ...pieces]).filter(({ seat }) => seat === 1).map((mark) => ({ ...mark, round: first - (mark.age ?? 0) })));
    assert.ok(contacts.length > 0);
    for (const { round, x, y } of contacts) {
      assert.ok(rounds[round].events.some(({ event, pos }) => ["see", "radarEcho"].includes(event) && pos.x === x && pos.y === y), `(${x}, ${y}) in round ${round}`);
    }
  }, device);

  pageTest(`a whole game of Haunted Tiles on a ${device}`, `tiles on a ${device}`, async (page) => {
    const table = await sitDown(page, device, SQUARE);
    const given = [];
    do {
      const { units, hint } = await table.status();
      // Monster 3 jumps off the board at once. In seat 2 of this board it starts at an edge.
      const aims = units.map(({ at }, unit) => at && (unit < 2 || given.length ? hint[unit][0] : { x: at.x, y: 7 }));
      for (const aim of aims.filter(Boolean)) await table.pick({ x: aim.x, y: Math.min(aim.y, 6.65) });
      given.push(aims.map((aim, unit) => (aim ? { "0,-1": "north", "0,1": "south", "-1,0": "west", "1,0": "east" }[[aim.x - units[unit].at.x, aim.y - units[unit].at.y]] : undefined) ?? "none"));
      if (given.length === 3) await screenshots("play tiles");
    } while (await table.endTurn());
    assert.match(await page.textContent(".verdict"), /last monster/);
    const result = { "human won. ": " You won", "safe-random won. ": " You lost", "A draw. ": " You drew" }[await page.textContent(".verdict b")];
    assert.deepEqual(await page.locator("nav b").allTextContents(), [result]);
    const { replay } = await table.save(device);
    assert.ok(given.length > 3);
    assert.deepEqual(replay.turns.map(({ moves }) => moves.away), given);
    await page.reload();
    await page.getByText("Play again").click();
    await page.getByText("your turn 1").waitFor();
    assert.equal((await cells(".games")).length, 1);
  }, device);
}

pageTest("orders by keys, kept through a theme and sent once", "tyckiting by keys", async (page) => {
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key);
  };
  const { units } = await page.evaluate(() => fetch("play").then((response) => response.json()));
  const inwards = ({ x }) => (x > 0 ? ["ArrowLeft", x - 1] : ["ArrowRight", x + 1]);
  const [[key1, x1], [key3, x3]] = [inwards(units[0].at), inwards(units[2].at)];
  await keys(key1, " ", "r", "ArrowUp", "ArrowDown", "Backspace", "3", "c", key3);
  const words = [`move (${x1}, ${units[0].at.y})`, "wait", `cannon (${x3}, ${units[2].at.y})`];
  assert.deepEqual(await ordersShown(page), words);
  await setTheme("dark");
  assert.deepEqual(await ordersShown(page), words);
  await keys("?");
  assert.match(await page.textContent(".hints"), /What champion would do.*bot 1.*%/);
  await page.getByText("End turn").dblclick({ delay: 60 });
  await page.getByText("your round 2").waitFor();
  await keys("Enter");
  await page.getByText("your round 3").waitFor();
  await page.reload();
  await page.getByText("your round 3").waitFor();
  assert.equal(await page.textContent(".clock"), "round 2 of 2");
});

pageTest("the selected bot's hit points are in sight", "tyckiting in two pages", async (page) => {
  const { units } = await page.evaluate(() => fetch("play").then((response) => response.json()));
  await page.waitForFunction(() => document.querySelector(".board").width !== 300);
  const { width, height } = await page.locator(".board").boundingBox();
  const [[x, y], scale] = [HEX.centre(units[0].at), Math.min(width / HEX.extent[0], height / HEX.extent[1])];
  assert.equal(await colourAt([width / 2 + x * scale, height / 2 + (y - 0.87) * scale]), await seatColour(0));
});

pageTest("a page is told when another has played its turn", "tyckiting in two pages", async (page) => {
  const { id, turns, units } = await (await fetch(new URL("play", page.url()))).json();
  await fetch(new URL(`play/orders?id=${id}&turns=${turns.length}`, page.url()), { method: "POST", body: JSON.stringify(units.map(({ idle }) => idle)) });
  await page.getByText("End turn").click();
  await page.getByText("your round 2").waitFor();
  excuse(/409/);
  assert.match(await page.innerText(".orders"), /Your orders were not taken/);
  await page.getByText("End turn").click();
  await page.getByText("your round 3").waitFor();
  assert.doesNotMatch(await page.innerText(".orders"), /not taken/);
});

for (const [game, told] of [["toy", /targets: \[\d,\d\]/], ["text", new RegExp(`^${MARKUP} for 0$`)]]) {
  pageTest(`a game is played from its legal actions: ${game}`, `${game} to play`, async (page) => {
    assert.deepEqual((await page.locator("pre.view").allTextContents()).map((text) => told.test(text)), [true]);
    assert.equal(await page.locator(".kinds button").count(), 4);
    assert.equal(await page.getByText("End turn").isDisabled(), true);
    await screenshots(`play ${game}`);
    for (let turn = 1; !(await page.locator(".verdict b").count()); turn++) {
      for (let left = await page.getByText("needs an order").locator("visible=true").count(); left > 0; left--) await page.getByText("hold", { exact: true }).last().click();
      await page.keyboard.press("Enter");
      await page.getByText(`your turn ${turn + 1}`).or(page.locator(".verdict b")).waitFor();
    }
    assert.equal(await page.textContent(".verdict"), `${MARKUP} won. `);
    assert.deepEqual([await page.getByText("Save replay").count(), await page.getByText("Save page").count()], [0, 1]);
  });
}
