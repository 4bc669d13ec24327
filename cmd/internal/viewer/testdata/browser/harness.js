// One browser for all tests. Each fails on a console error, a request to anywhere
// but its own server, a page wider than a phone, or a name that became markup.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { gunzipSync } = require("node:zlib");
const { chromium } = require("playwright-core");

const made = JSON.parse(process.env.FIXTURES);
let browser, page, complaints, address;

before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  page = await browser.newPage({ colorScheme: "light" });
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  const watch = (url) => url.replace(/^ws/, "http").startsWith(address) || url.startsWith("data:") || complaints.push(`asked for ${url}`);
  page.on("request", (request) => watch(request.url()));
  page.on("websocket", (socket) => watch(socket.url()));
});
after(() => browser.close());

function pageTest(title, fixture, check) {
  test(title, async () => {
    const [name, hash = ""] = fixture.split("#");
    await page.goto("about:blank");
    complaints = [];
    address = made[name].startsWith("http") ? made[name] : pathToFileURL(made[name]).href;
    await page.setViewportSize({ width: 1100, height: 700 });
    await page.goto(`${address}#${hash}`);
    await page.waitForSelector("h1");
    await check(page);
    await page.setViewportSize({ width: 360, height: 700 });
    await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth);
    assert.doesNotMatch(await page.innerText("main"), /undefined|NaN|\[object/);
    assert.doesNotMatch(await page.innerHTML("main"), /(^|>)[^<]*<\/script><b>/);
    assert.deepEqual(complaints, []);
  });
}

const replayOf = (game) => JSON.parse(gunzipSync(readFileSync(made[`${game} replay`])));

const cells = (selector) => page.$$eval(`${selector} tbody tr`, (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

const measure = async (column) => (await cells(".players")).map((row) => Number(row[column].replaceAll(",", "")));

// Points at a place on a board, given in the units of a picture of a size, and
// returns the page's words for it and the colour there.
async function look([width, height], x, y, wholePixels = false) {
  const box = await page.locator(".board").boundingBox();
  const scale = (wholePixels ? Math.floor : Number)(Math.min(box.width / width, box.height / height));
  const at = [box.width / 2 + x * scale, box.height / 2 + y * scale];
  await page.mouse.move(box.x + at[0], box.y + at[1]);
  const colour = await page.$eval(".board", (board, at) => {
    const copy = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    copy.drawImage(board, -Math.floor(at[0]), -Math.floor(at[1]));
    return "#" + [...copy.getImageData(0, 0, 1, 1).data].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  }, at);
  return { words: await page.textContent(".pointed"), colour };
}

const seatColour = (seat) => page.evaluate((seat) => getComputedStyle(document.body).getPropertyValue(`--seat${seat}`).trim() + "ff", seat);

module.exports = { cells, look, made, measure, pageTest, replayOf, seatColour };
