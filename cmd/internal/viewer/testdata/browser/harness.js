// One browser for all tests. Each fails on a console error, a request to anywhere
// but its own server, a page wider than a phone, or a name that became markup.
// With SCREENSHOTS=FOLDER, each also leaves pictures in both themes and both sizes.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { gunzipSync } = require("node:zlib");
const { chromium } = require("playwright-core");

const made = JSON.parse(process.env.FIXTURES);
const SIZES = { desktop: { width: 1100, height: 700 }, phone: { width: 360, height: 700 } };
const pages = {};
let browser, page, complaints, address;

before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic", "--renderer-process-limit=1", "--disable-site-isolation-trials"] });
});
after(() => browser.close());

async function newPage(device) {
  const page = await browser.newPage({ hasTouch: device === "phone", permissions: ["clipboard-read", "clipboard-write"] });
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  const watch = (url) => url.replace(/^ws/, "http").startsWith(address) || url.startsWith("data:") || complaints.push(`asked for ${url}`);
  page.on("request", (request) => watch(request.url()));
  page.on("websocket", (socket) => watch(socket.url()));
  return page;
}

// A phone has a touch screen as well as its size.
function pageTest(title, fixture, check, device = "desktop") {
  test(title, async () => {
    const [name, hash = ""] = fixture.split("#");
    page = pages[device] ??= await newPage(device);
    await page.goto("about:blank");
    complaints = [];
    address = made[name].startsWith("http") ? made[name] : pathToFileURL(made[name]).href;
    await page.emulateMedia({ colorScheme: "light", reducedMotion: "no-preference" });
    await page.setViewportSize(SIZES[device]);
    await page.goto(`${address}#${hash}`);
    await page.waitForSelector("h1");
    await check(page);
    await toPhoneSize();
    assert.doesNotMatch(await page.innerText("main"), /undefined|NaN|\[object/);
    assert.doesNotMatch(await page.innerHTML("main"), /(^|>)[^<]*<\/script><b>/);
    assert.deepEqual(complaints, []);
    await screenshots(title);
  });
}

async function toPhoneSize() {
  await page.setViewportSize(SIZES.phone);
  await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth);
}

// Waits until the page has been made anew.
async function setTheme(colorScheme) {
  const old = await page.$("h1");
  await page.emulateMedia({ colorScheme });
  await old.waitForElementState("hidden");
}

async function screenshots(name) {
  if (!process.env.SCREENSHOTS) return;
  const [size, dark] = [page.viewportSize(), await page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches)];
  const themes = dark ? ["dark", "light"] : ["light", "dark"];
  for (const [i, theme] of themes.entries()) {
    for (const device of Object.keys(SIZES)) {
      await page.setViewportSize(SIZES[device]);
      await page.evaluate(() => scrollTo(0, 0));
      await page.waitForTimeout(100);
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name.replace(/\W+/g, "-")}-${device}-${theme}.png`, fullPage: true });
    }
    await setTheme(themes[1 - i]);
  }
  await page.setViewportSize(size);
}

// Fails unless all that a selector finds can be seen across the page, and with "down" also without scrolling.
async function assertInSight(selector, down = false) {
  const boxes = await page.$$eval(selector, (all) => all.map((element) => ({ ...element.getBoundingClientRect().toJSON(), edge: element.closest(".card").getBoundingClientRect().right, clipped: element.scrollHeight > element.clientHeight + 1 })));
  assert.ok(boxes.length > 0, `there is no ${selector}`);
  for (const { width, right, edge, bottom, clipped } of boxes) assert.ok(width > 0 && right <= edge && (!down || (!clipped && bottom <= page.viewportSize().height)), `${selector} is out of sight`);
}

// Allows console errors that a test has asked for.
const excuse = (pattern) => (complaints = complaints.filter((text) => !pattern.test(text)));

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
  return { colour: await colourAt(at), words: await page.textContent(".pointed") };
}

// Reads a pixel of the board.
const colourAt = (at) => page.$eval(".board", (board, at) => {
  const copy = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  copy.drawImage(board, -Math.floor(at[0]), -Math.floor(at[1]));
  return "#" + [...copy.getImageData(0, 0, 1, 1).data].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}, at);

const seatColour = (seat) => page.evaluate((seat) => getComputedStyle(document.body).getPropertyValue(`--seat${seat}`).trim() + "ff", seat);

const turnOf = async () => Number(/\d+/.exec(await page.textContent(".clock")));

const MARKUP = "</script><b>";

module.exports = { MARKUP, assertInSight, cells, colourAt, excuse, look, made, measure, pageTest, replayOf, screenshots, seatColour, setTheme, toPhoneSize, turnOf };
