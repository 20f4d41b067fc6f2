// Opens reports and visits all their views. It fails on any error in a page, on a finding or a warning that
// is in the data but is not shown, and on findings other than those that are expected.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { Browser } from "../test/support/browser.js";
import { headerOf } from "../test/support/payload.js";
import { expectNumbers, tour } from "../test/support/tour.js";

const usage = `usage: node scripts/check.js REPORT.html[=KIND,...|=none]...
Each KIND must be among the report's findings; with "none" it must have none.
Without arguments, they are taken from BDPROF_REPORTS, with "${delimiter}" between them.`;

async function check(browser, path, expected) {
  const { page } = browser;
  browser.problems.length = 0;
  if (await browser.openFile(path) !== "ready") throw new Error(await page.innerText("body"));
  const { findings, warnings } = headerOf(readFileSync(path, "utf8"));
  const shown = (selector) => page.locator(`${selector}:visible`).allTextContents();
  assert.deepEqual(await shown(".finding strong"), findings.map((finding) => finding.title));
  assert.deepEqual(await shown(".warning"), warnings);
  const kinds = findings.length > 0 ? findings.map((finding) => finding.kind) : ["none"];
  const found = kinds.join(", ");
  for (const kind of expected) assert.ok(kinds.includes(kind), `expected ${kind}, found ${found}`);
  await tour(page, () => expectNumbers(page));
  assert.deepEqual(browser.problems, []);
  return found;
}

const given = process.argv.slice(2);
const reports = given.length > 0 ? given : process.env.BDPROF_REPORTS?.split(delimiter).filter(Boolean) ?? [];
if (reports.length === 0) {
  console.error(usage);
  process.exit(2);
}

const browser = await Browser.start();
for (const argument of reports) {
  const [, path, kinds] = /^(.*?)(?:=([a-z,-]+))?$/s.exec(argument);
  try {
    console.log(`ok ${path}: findings: ${await check(browser, path, kinds?.split(",") ?? [])}`);
  } catch (error) {
    console.error(`FAILED ${path}: ${error.message}`);
    process.exitCode = 1;
  }
}
await browser.stop();
