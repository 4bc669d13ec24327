// Times how long `salvo view` takes to show a replay, and to show each turn as the slider is dragged.
// Usage: node speed.js SALVO CHROMIUM REPLAY
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { chromium } = require("playwright-core");

async function measure(salvo, executablePath, replay) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const [page, system] = [await browser.newPage(), await browser.newBrowserCDPSession()];
  const processorTime = async () => (await system.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, { cpuTime }) => sum + 1000 * cpuTime, 0);
  const timed = async (what, count, work) => {
    const [processor, clock] = [await processorTime(), performance.now()];
    await work();
    const each = (total) => (total / count).toFixed(1);
    console.log(`${what}: ${each(performance.now() - clock)} ms, with ${each((await processorTime()) - processor)} ms of the browser's CPU time`);
  };
  await page.waitForTimeout(2000); // for the browser to finish starting
  let server, address;
  await timed("start the server", 1, async () => {
    server = spawn(salvo, ["view", replay, "--no-browser"]);
    address = String(await once(server.stdout, "data")).trim();
  });
  await timed("open the page", 1, async () => {
    await page.goto(address);
    await page.waitForFunction(() => document.querySelector(".board")?.width > 300);
  });
  const stops = 100;
  await timed("show a turn", stops, () => page.$eval("input[type=range]", async (slider, stops) => {
    for (let stop = 1; stop <= stops; stop++) {
      slider.value = Math.round((slider.max * stop) / stops);
      slider.dispatchEvent(new Event("input"));
      await new Promise(requestAnimationFrame);
    }
  }, stops));
  server.kill();
  await browser.close();
}

measure(...process.argv.slice(2));
