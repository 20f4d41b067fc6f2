// The keyboard reads every chart, and keeps its focus. smallJob() says where the figures come from.
import assert from "node:assert/strict";
import { seededJob, smallJob } from "./support/jobs.js";
import {
  button, caption, chart, enter, keys, open, openTab, page, scenario, selected, text, tip,
} from "./support/user.js";

const focused = () => page.evaluate(() => {
  const element = globalThis.document.activeElement;
  return element.getAttribute("aria-label") ?? (element.tagName === "BUTTON" ? element.textContent : null);
});

scenario("the keyboard reads Time and Trend", async () => {
  await button("Ranks").focus();
  assert.match(await keys("Tab"), /^node0 Running 1.5 s \(25%\)/);
  assert.match(await keys("ArrowRight", "Enter"), /^node2 Running 3.75 s/);
  assert.equal(await selected(), "4-5");
  assert.equal(await keys("Tab"), null);

  await page.focus(chart("Trend: Messages"));
  assert.match(await keys("ArrowRight", "ArrowDown"), /^rank 1 on node0 Frame Superstep 1 Messages sent 10 /);
  assert.match(await keys("End", "Enter"), /^rank 1 on node0 Frame Superstep 5 Messages sent 14 /);
  assert.match(await caption(), /^Superstep 5/);
});

scenario("the keyboard reads the chord's units and ribbons", async () => {
  await open(smallJob(), "#level=rack&kind=oneSided");
  await button("Matrix").focus();
  assert.match(await keys("Tab"), /^rack0 To others 49,152 bytes \(48 KiB\) From others 0 bytes/);
  assert.match(await keys("ArrowDown"), /^rack0 → rack1 Messages 12 /);
  assert.equal(await page.locator(".ribbon.pointed").count(), 1);
  assert.match(await keys("ArrowUp", "ArrowRight", "Enter"), /^rack1 To others 0 bytes From others 49,152/);
  assert.equal(await selected(), "2-3, 6-7");
}, null);

scenario("the keyboard reads Turns, and zooms in", async () => {
  await openTab("Turns");
  await button("Whole run").focus();
  assert.match(await keys("Tab"), /^rank 0 At 0.060 s In Superstep 0 Turns 3 Ran for 125 ms/);
  assert.match(await keys("ArrowDown", "PageDown"), /^rank 1, not running At 1.260 s/);
  assert.match(await keys("ArrowDown", "Enter"), /^node0 At 1.260 s .* Memory 16,777,216 bytes/);
  assert.match(await text("#turns output"), /^0.63 s to 3.63 s/);
  assert.match(await focused(), /^Turns on node0/);
});

scenario("the keyboard gets a table's exact figures", async () => {
  await openTab("Hosts");
  await button("Disk written").focus();
  await keys("Tab");
  assert.match(await tip(), /^node0 Ranks 2 Slots 1 Budget 67,108,864 bytes/);
});

scenario("a button keeps the focus when its work is done", async () => {
  const use = async (name, after = name) => {
    await button(name).focus();
    await keys("Enter");
    // A browser takes the focus from a disabled or hidden button when it next draws.
    await page.evaluate(() => new Promise((done) => {
      globalThis.requestAnimationFrame(() => globalThis.setTimeout(done));
    }));
    assert.equal(await focused(), after);
  };
  await enter("Selected ranks", "1-3");
  await use("Clear");
  await enter("Selected ranks", "1-3");
  await use("Keep only these");
  await use("Restore 117", "Restore");
  await openTab("Turns");
  await use("Zoom in");
  await use("Zoom out");
  await use("Zoom in");
  await use("Whole run");
  await openTab("Call paths");
  await use("Show all 120", "Show the first 100");
}, seededJob({ hosts: 2, ranksPerHost: 60, bins: 3 }));
