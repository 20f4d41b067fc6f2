// What is missing from the trace, or filtered out, is never shown as zero.
import assert from "node:assert/strict";
import { damagedJob, smallJob } from "./support/jobs.js";
import { expectNumbers } from "./support/tour.js";
import {
  caption, chart, count, keys, labels, open, openTab, page, plot, pointAt, pointAtShape, press, rows,
  scenario, slide, table, text, tile, tip,
} from "./support/user.js";

const damaged = damagedJob();
const gaps = "No trace of ranks 6-7 The trace of ranks 2-3 stops in superstep 2 (relax)";

scenario("a damaged trace opens with its warnings, blames no host, and gives totals as bounds", async () => {
  assert.deepEqual(await rows(".warning"), damaged.warnings);
  assert.ok((await page.locator(".warning").last().boundingBox()).y < page.viewportSize().height / 2);
  assert.equal(await text(".finding .kind"), "INCOMPLETE TRACE");
  assert.equal(await text("#masthead li:last-child"), "≥ 30 MiB paged in");
  assert.match(await caption(), /^Supersteps 0–5 ≥ /);
}, damaged);

scenario("the overview says which ranks have no trace", async () => {
  assert.equal(await count("#cluster .tile.missing"), 2);
  assert.equal(await pointAt(tile("rank 6"), 0.5, 0.5),
    "rank 6 on node3 Vertices no trace Peak memory no trace No trace of rank 6");
  assert.match(await pointAt("#time .surface", 3.5 / 4, 0.5), /^node3 Running no trace Disk wait no trace/);
  assert.match(await pointAt("#time .surface", 2.5 / 4, 0.5), /^node1 Running 750 ms \(25%\).* stops in/);
  await pointAtShape(".sector[aria-label='rank 6'] .outgoing");
  assert.match(await tip(), /^rank 6 on node3 To others no trace From others \d/);

  await press("Ranks");
  await press("Matrix");
  await slide("Frame", 4);
  assert.match(await pointAt("#time .surface", 4.5 / 8, 0.5), /^rank 2 on node1 Time running no trace/);
  assert.match(await pointAt("#frame .surface", 5.5 / 8, 4.5 / 8), /^rank 2 → rank 3 Messages no trace/);
  assert.match(await text("#frame .heat-key"), /^none no trace/);
  await expectNumbers(page);
}, damaged);

const uneven = damagedJob();
uneven.work.running.set([0.1, 0.2, 0.01, 0.01, 0.3, 0.4]);
scenario("Trend's curves stop with their trace, and medians leave partial hosts out", async () => {
  assert.match(await pointAt(plot(0), 0.05, 0.3), /Superstep 0 .* Median rank 250 ms .* leaves out/);
  await page.focus(chart("Trend: Messages"));
  assert.equal(await keys("End", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown"),
    `rank 2 on node1 Frame Superstep 5 Messages sent no trace Median rank 14 ${gaps} `
    + "The median leaves out hosts with partial traces");
  await expectNumbers(page);
}, uneven);

scenario("the other tabs say where there is no trace", async () => {
  await openTab("Turns");
  assert.deepEqual(await rows("#turns .badge"), ["cut short", "missing"]);
  assert.equal(await text("#lane-3 .empty"), "This host left no trace.");
  await page.locator("#lane-1").evaluate((lane) => lane.scrollIntoView());
  assert.match(await pointAt("#lane-1 canvas", 2.25 / 6, 0.75), /^rank 3, not running/);
  assert.match(await pointAt("#lane-1 canvas", 4.25 / 6, 0.75), /^rank 3, no trace/);
  assert.match(await pointAt("#lane-1 .overlay", 2.5 / 6, 0.6), /^node1, no trace/);

  await openTab("Call paths");
  assert.deepEqual(await rows("#paths .stage b"), ["100 µs", "no trace", "no trace", "never"]);
  await page.click(".item:has-text('fetch')");
  assert.equal((await rows(`${table("By target")} tbody tr`))[1], `rank 6${" no trace".repeat(8)}`);

  await openTab("Hosts");
  assert.equal((await rows("#hosts tbody tr"))[3], `node3 rack1 missing 2${" no trace".repeat(10)}`);
  assert.match(await pointAt("#links .surface", 0.5 / 4, 3.5 / 4), /^node3 → node0 Crossed no trace/);
}, damaged);

scenario("what the filter hides is said to be filtered out", async () => {
  await open(smallJob(), "#hidden=0,2&kind=oneSided");
  assert.equal(await text("#masthead li:has-text('sent')"), "219 KiB sent");
  const notes = "One-sided only Traffic with ranks 0, 2 is filtered out";
  assert.ok((await pointAt(plot(2), 0.5, 0.5)).endsWith(notes));
  assert.ok((await labels(`${plot(2)} >> text`)).includes("None within the filter"));
  assert.equal(await text("#frame .remarks"), "One-sided only. Traffic with ranks 0, 2 is filtered out.");
  await openTab("Call paths");
  assert.deepEqual(await rows("#paths .stage b"), ["filtered out", "filtered out", "never", "never"]);
}, null);
