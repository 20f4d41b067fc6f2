// The view lives in the address.
import assert from "node:assert/strict";
import { finding, smallJob } from "./support/jobs.js";
import { expectNumbers } from "./support/tour.js";
import {
  browser, button, caption, choose, currentTab, enter, keys, open, openTab, page, press, scenario, selected,
  slide, text, tile,
} from "./support/user.js";

const address = () => page.evaluate(() => globalThis.location.hash);

async function reload() {
  await page.reload();
  assert.equal(await browser.loaded(), "ready");
}

const go = (steps) => page.evaluate((by) => new Promise((done) => {
  globalThis.addEventListener("popstate", () => done(), { once: true });
  globalThis.history.go(by);
}), steps);

scenario("a reload keeps the view", async () => {
  await page.click(tile("rank 7"));
  await enter("Selected ranks", "1-2, 5");
  await slide("Merge ranks", 1);
  await choose("Bytes chart", "Bytes evicted");
  await press("Matrix");
  await slide("Frame", 3);
  assert.equal(await address(),
    "#level=host&hidden=7&selected=1-2,5&bin=3&sum=&measures=running,messagesSent,evicted&diagram=matrix");
  const before = await text("main");
  await reload();
  assert.equal(await text("main"), before);
  assert.equal(await selected(), "1-2, 5");

  await openTab("Turns");
  await press("Zoom in");
  await reload();
  assert.match(await text("#turns output"), /^1.50 s to 4.50 s/);
});

scenario("Back and Forward undo and redo a change, and a run of frames is one", async () => {
  await button("Next frame").focus();
  await keys("Enter", "Enter", "Enter");
  await page.click(".finding[data-kind=server]");
  await go(-1);
  assert.deepEqual([await currentTab(), await selected()], ["Overview", ""]);
  assert.match(await caption(), /^Superstep 2/);
  await go(-1);
  assert.match(await caption(), /^Supersteps 0–5/);
  await go(2);
  assert.deepEqual([await currentTab(), await selected()], ["Call paths", "5"]);
});

scenario("a deadlock's ranks stay cleared over a reload", async () => {
  await press("Clear");
  await reload();
  assert.equal(await selected(), "");
}, { ...smallJob(), findings: [finding("ending", { ranks: [2, 6] })] });

scenario("what means nothing in this report is ignored", async () => {
  await open(smallJob(), "#tab=comparison&level=__proto__&hidden=0-99&window=4,1&sum=0,6&bin=-1&path=2&wait=9"
  + "&measures=running,x&zoom=NaN,1&binsPerFrame=0&finding=1e3&width=1&%zz&selected=3");
  assert.deepEqual([await selected(), await text("#units")], ["3", "8 ranks"]);
  assert.equal(await caption(), "Supersteps 0–5 219 KiB");
  for (const tab of ["Waits", "Turns", "Call paths"]) await openTab(tab);
  await expectNumbers(page);
}, null);
