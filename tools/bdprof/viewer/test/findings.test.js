// Findings and warnings, and the evidence that each finding leads to.
import assert from "node:assert/strict";
import { smallJob } from "./support/jobs.js";
import { control, count, openTab, page, rows, scenario, selected, text } from "./support/user.js";

async function show(kind) {
  await page.click(`.finding[data-kind=${kind}]`);
  assert.equal(await text(".finding[aria-current=true] strong"), `Found: ${kind}`);
  return [await text("[role=tab][aria-selected=true]"), await selected()];
}

scenario("a finding sets the views to its evidence", async () => {
  assert.match(await text(".finding"), /^SKEW Found: skew The skew is so. Mend the skew./);
  assert.deepEqual(await show("skew"), ["Overview", "5"]);
  assert.deepEqual(await show("overloaded"), ["Overview", "2"]);
  assert.equal(await control("Bytes chart").inputValue(), "bytesReceived");
  assert.deepEqual(await show("link"), ["Overview", "2-5"]);
  assert.deepEqual(await show("traffic"), ["Overview", ""]);
  assert.equal(await text("#frame .caption"), "Supersteps 3–5 2,400 messages");
  assert.deepEqual(await show("server"), ["Call paths", "5"]);
  assert.equal(await text(".path-title code:last-child"), "fetch");
  assert.deepEqual(await show("slow-host"), ["Overview", "4-5"]);
  assert.equal(await text("#units"), "4 hosts");
  assert.deepEqual(await show("failed-host"), ["Turns", "6-7"]);
  assert.deepEqual(await show("thrashing"), ["Turns", "2-3"]);
  assert.match(await text("#turns output"), /^1.00 s to 3.00 s/);
});

scenario("a healthy job says so", async () => {
  assert.match(await text("#findings"), /^Findings ?0 Nothing stands out/);
  assert.equal(await count(".warning"), 0);
}, { ...smallJob(), findings: [] });

const damaged = { ...smallJob(), warnings: ["node1.trace is damaged", "node3.trace is missing"] };
damaged.hosts[1].state = "cut short";
Object.assign(damaged.hosts[3], { state: "missing", budget: 0 });
scenario("a damaged trace is shown with its warnings, which no finding pushes out of sight", async () => {
  assert.deepEqual(await rows(".warning"), damaged.warnings);
  assert.ok((await page.locator(".warning").last().boundingBox()).y < page.viewportSize().height / 2);
  assert.equal(await count("#cluster .tile.missing"), 2);
  await openTab("Turns");
  assert.deepEqual(await rows("#turns .badge"), ["cut short", "missing"]);
  assert.equal(await text("#lane-3 .empty"), "This host left no trace.");
}, damaged);
