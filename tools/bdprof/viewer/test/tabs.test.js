// Turns, Call paths and Hosts. smallJob() says where the figures come from.
import assert from "node:assert/strict";
import { seededJob } from "./support/jobs.js";
import {
  button, clickAt, count, drag, labels, openTab, page, pixel, pointAt, press, rows, scenario, selected, slide,
  table, text,
} from "./support/user.js";

const firstColumn = (name) => rows(`${table(name)} tbody th`);
const sortBy = (name, column) => page.locator(table(name)).getByRole("button", { name: column }).click();

scenario("the arrow keys move between tabs", async () => {
  await openTab("Overview");
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await rows(".panel:visible h2"), ["Hosts", "Links"]);
});

scenario("Turns shows who ran, over the host's disk traffic", async () => {
  await openTab("Turns");
  assert.equal(await text("#lane-2 h3"), "node2 2 ranks · 1 slot · budget 64 MiB");
  const opacity = async (second, row) => (await pixel("#lane-2 canvas", second / 6, row / 2))[3];
  assert.deepEqual([await opacity(0.25, 1), await opacity(0.75, 1), await opacity(0.75, 0)], [0, 255, 0]);
  assert.equal(await opacity(0.25, 0), Math.round(255 * (0.35 + 0.65 / 4)));
  assert.match(await pointAt("#lane-2 canvas", 2.75 / 6, 0.75),
    /^rank 5 .* Superstep 2 \(relax\) Turns 3 Ran for 500 ms Between 2.500 s and 3.000 s/);
  assert.match(await pointAt("#lane-2 canvas", 2.25 / 6, 0.75), /^rank 5, not running/);
  assert.match(await pointAt("#lane-2 .overlay", 2.5 / 6, 0.6),
    /Read in a second 3,145,728 .* Written in a second 4,194,304 .* Memory 25,165,824 .* Run queue 1$/);
});

scenario("Turns zooms and pans", async () => {
  await openTab("Turns");
  assert.ok(await button("Zoom out").isDisabled());
  const steps = [
    ["Zoom in", "1.50 s to 4.50 s"], ["Later", "3.00 s to 6.00 s"], ["Earlier", "1.50 s to 4.50 s"],
    ["Zoom out", "0.00 s to 6.00 s"], ["Zoom in", "1.50 s to 4.50 s"], ["Whole run", "0.00 s to 6.00 s"],
  ];
  for (const [name, view] of steps) {
    await press(name);
    assert.equal(await text("#turns output"), `${view}; drag to zoom in`);
  }
  await drag("#lane-0 .overlay", [0.5, 0.5], [0.75, 0.5]);
  assert.match(await text("#turns output"), /^3\.0\d s to 4\.5\d s/);
});

scenario("Turns follows the filter", async () => {
  await page.click("#cluster .tile[aria-label^='rank 3']", { modifiers: ["Shift"] });
  await openTab("Turns");
  assert.deepEqual(await rows(".lane h3 .clip"), ["node1"]);
  assert.equal(await text("#turns .remarks"), "Filtered out: ranks 0-2, 4-7.");
  assert.deepEqual((await labels(".lane text")).filter((label) => label.startsWith("rank")), ["rank 3"]);
});

scenario("Call paths gives time and count at the four points, beside the queues", async () => {
  await openTab("Call paths");
  assert.deepEqual(await rows("#paths .stage b"), ["100 µs", "5 ms", "never", "never"]);
  await page.click(".item:has-text('fetch')");
  assert.match(await text(".path-title"), /fetch The 3 pairs with the least time are left out/);
  assert.deepEqual(await rows("#paths .stage b"), ["100 µs", "217 ms", "10 ms", "237 ms"]);
  assert.deepEqual(await rows(`${table("By target")} tbody tr`),
    ["rank 5 20 6 s 300 ms 800 ms 30 80 1 8 MiB", "rank 6 10 500 ms 50 ms 100 ms 5 10 1 8 MiB"]);
  assert.deepEqual(await firstColumn("By origin"), ["rank 1", "rank 0", "rank 2"]);
  await sortBy("By origin", "Origin");
  assert.deepEqual(await firstColumn("By origin"), ["rank 0", "rank 1", "rank 2"]);
  assert.match(await pointAt("#paths .surface", 0.5, 0.25), /^rank 1 → rank 5 Count 10 Total time 4 s/);

  await page.click(".stage:has-text('Target replies')");
  assert.match(await text(`${table("By target")} tbody tr`), /^rank 5 20 200 ms 10 ms/);
  await press("rank 6");
  assert.equal(await selected(), "6");
  await slide("Merge ranks", 1);
  assert.deepEqual(await firstColumn("By origin"), ["node0", "node1"]);
  assert.deepEqual(await rows("#paths tr.selected th"), ["node3"]);
});

scenario("a long table shows the rest on request, and Turns draws lanes as they come into view", async () => {
  await openTab("Call paths");
  assert.equal(await count(`${table("By origin")} tbody tr`), 100);
  await press("Show all 120");
  assert.equal(await count(`${table("By origin")} tbody tr`), 120);
  await openTab("Turns");
  assert.equal(await count("#lane-29 canvas"), 0);
  await page.locator("#lane-29").evaluate((lane) => lane.scrollIntoView());
  await page.locator("#lane-29 canvas").waitFor();
}, seededJob({ hosts: 30, ranksPerHost: 4, bins: 3 }));

scenario("Hosts gives each host's totals, and what crossed between them", async () => {
  await openTab("Hosts");
  await sortBy("Hosts", "Running");
  assert.equal(await text(`${table("Hosts")} tbody tr`),
    "node2 rack0 2 1 64 MiB 48 MiB 3.75 s 1.5 s 12 MiB 24 MiB 36 KiB 21 MiB 24 MiB");
  assert.equal(await text("#links .hint"), "10 MiB really crossed between masters");
  assert.equal(await pointAt("#links .surface", 2.5 / 4, 0.5 / 4),
    "node0 → node1 Crossed 1,048,576 bytes (1 MiB) Sent by the ranks 21,696 bytes (21.2 KiB)");
  await clickAt("#links .surface", 2.5 / 4, 0.5 / 4);
  assert.equal(await selected(), "0-3");
  await press("node3 rack1");
  assert.equal(await selected(), "6-7");
});
