// Takes a picture of a report.
import { parseArgs } from "node:util";
import { Browser } from "../test/support/browser.js";

const text = (fallback) => ({ type: "string", default: fallback });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { finding: { type: "string" }, tab: { type: "string" }, width: text("1440"), scale: text("1") },
});
if (positionals.length !== 2) {
  console.error("usage: node scripts/screenshot.js REPORT.html OUT.png [--finding N] [--tab NAME]"
    + " [--width PIXELS] [--scale FACTOR]");
  process.exit(2);
}

const browser = await Browser.start({
  viewport: { width: Number(values.width), height: 940 },
  deviceScaleFactor: Number(values.scale),
});
try {
  const { page } = browser;
  if (await browser.openFile(positionals[0]) !== "ready") throw new Error(await page.innerText("body"));
  if (values.finding) await page.locator(".finding").nth(Number(values.finding) - 1).click();
  if (values.tab) await page.getByRole("tab", { name: values.tab }).click();
  await page.mouse.move(0, 0);
  await page.evaluate(() => globalThis.scrollTo(0, 0));
  await page.screenshot({ path: positionals[1], fullPage: true, caret: "initial" });
  if (browser.problems.length > 0) throw new Error(browser.problems.join("\n"));
} finally {
  await browser.stop();
}
