// Findings and warnings, and the evidence that each finding leads to.
import assert from "node:assert/strict";
import { finding, smallJob } from "./support/jobs.js";
import {
  control, count, currentTab, enter, page, press, scenario, selected, text, tile,
} from "./support/user.js";

async function show(kind) {
  await page.click(`.finding[data-kind=${kind}]`);
  assert.equal(await text(".finding[aria-current=true] strong"), `Found: ${kind}`);
  return [await currentTab(), await selected()];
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
  assert.deepEqual(await show("late"), ["Waits", "2"]);
  assert.equal(await text("#waits h3"), "MPI_Recv in load (a.c:6)");
});

scenario("any finding that names a call site leads to it", async () => {
  assert.deepEqual(await show("overloaded"), ["Waits", "5"]);
  assert.equal(await text("#waits h3"), "MPI_Allreduce in solve (a.c:9)");
}, { ...smallJob(), findings: [finding("overloaded", { ranks: [5], wait: 0 })] });

scenario("a finding keeps the filter, and says what that hides of it", async () => {
  await page.click(tile("rank 5"));
  await enter("First superstep", "2");
  await show("overloaded");
  assert.equal(await text("#units"), "7 ranks");
  assert.equal(await control("First superstep").inputValue(), "2");
  assert.equal(await text("[data-kind=skew] .filtered"), "Filtered out: rank 5");
  await press("Restore 1");
  assert.equal(await count(".filtered:visible"), 0);
});

const deadlock = finding("ending", {
  title: "The job deadlocked on ranks 2, 6", detail: "rank 2: MPI_Recv\nrank 6: MPI_Recv",
  advice: "One.\nTwo.", ranks: [2, 6],
});
scenario("the report opens with a deadlock, whose ranks are selected and whose lines are kept", async () => {
  assert.equal(await text("#ending"), deadlock.title);
  assert.equal(await selected(), "2, 6");
  assert.equal(await page.innerText(".finding .detail"), deadlock.detail);
  assert.equal(await page.innerText(".finding .advice"), deadlock.advice);
}, { ...smallJob(), findings: [deadlock] });

scenario("a healthy job says so", async () => {
  assert.match(await text("#findings"), /^Findings ?0 Nothing stands out/);
  assert.equal(await count(".warning"), 0);
}, { ...smallJob(), findings: [] });
