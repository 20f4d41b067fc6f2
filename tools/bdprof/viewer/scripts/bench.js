// Measures how long a report takes to open and to answer each control. large_report.js makes reports for it.
import { statSync } from "node:fs";
import { Browser } from "../test/support/browser.js";

if (process.argv.length !== 3) {
  console.error("usage: node scripts/bench.js REPORT.html");
  process.exit(2);
}
const path = process.argv[2];
console.log(`${path}: ${(statSync(path).size / 2 ** 20).toFixed(1)} MiB`);

const repeats = 3;
const browser = await Browser.start();
const { page } = browser;

const painted = () => page.evaluate(() => new Promise((done) => {
  globalThis.requestAnimationFrame(() => globalThis.setTimeout(done));
}));

/** The time runs until the next picture is drawn, and includes that of driving the browser. */
async function measure(name, act) {
  const taken = [];
  for (let i = 0; i < repeats; i++) {
    const start = performance.now();
    await act(i);
    await painted();
    taken.push(Math.round(performance.now() - start));
  }
  console.log(`${name.padEnd(28)} ${taken.map((ms) => String(ms).padStart(5)).join(" ")} ms`);
}

const press = (selector) => page.locator(selector).first().dispatchEvent("click");
const slide = (name, stop) => page.locator(`input[aria-label="${name}"]`).fill(String(stop));

try {
  await measure("open", () => browser.openFile(path));
  const plot = await page.locator(".plot").first().boundingBox();
  await measure("point at a curve", (i) => page.mouse.move(plot.x + 100 + 20 * i, plot.y + 60 + 15 * i));
  await measure("select by a box", async (i) => {
    await page.mouse.move(plot.x + 100 + 80 * i, plot.y + 5);
    await page.mouse.down();
    await page.mouse.move(plot.x + 160 + 80 * i, plot.y + 90);
    await page.mouse.up();
  });
  await page.keyboard.press("Escape");
  await measure("next frame", () => press("[aria-label='Next frame']"));
  await measure("filter a rank", () => press(".tile"));
  await measure("group supersteps", (i) => slide("Group supersteps", (i + 1) % 3));
  await measure("merge ranks", (i) => slide("Merge ranks", (i + 1) % 2));
  await slide("Merge ranks", 0);
  await measure("kind of traffic", (i) => page.selectOption("[aria-label=Traffic]", { index: (i + 1) % 2 }));
  await measure("open the other tabs",
    (i) => press(`[aria-controls=tab-${["hosts", "paths", "turns"][i]}]`));
  await measure("zoom in Turns", () => press("#turns header button"));
  if (browser.problems.length > 0) throw new Error(browser.problems.join("\n"));
} finally {
  await browser.stop();
}
