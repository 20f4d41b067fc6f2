// The toolbar, Cluster, Time and Trend. smallJob() says where the figures come from.
import assert from "node:assert/strict";
import { seededJob, smallJob } from "./support/jobs.js";
import {
  boxOf, button, caption, choose, clickAt, control, count, drag, enter, labels, names, page, plot, pointAt,
  press, rows, scenario, selected, slide, text, tile, tip,
} from "./support/user.js";

const timeLegend = () => text("#time .legend:visible");

scenario("the masthead gives the job in figures", async () => {
  assert.deepEqual(await rows("#masthead li"), [
    "6 s elapsed", "8 ranks", "4 hosts", "2 racks", "6 supersteps", "564 messages", "219 KiB sent",
    "48 MiB paged in",
  ]);
  assert.match(await text("#masthead .job"), /^bdmpiexec -np 4 .* The job finished 2023-11-14 22:13:20 UTC$/);
  await page.getByText("Licences of the libraries").click();
  assert.match(await text(".notices pre"), /d3-chord \d.*Copyright/);
});

scenario("a slider merges ranks into hosts and racks in every view", async () => {
  await press("Ranks");
  await slide("Merge ranks", 1);
  const hosts = ["node0", "node2", "node1", "node3"];
  assert.equal(await text("#units"), "4 hosts");
  assert.deepEqual(await names("#cluster .tile"), hosts);
  assert.deepEqual(await labels("#time .name"), hosts);
  assert.deepEqual((await names(".sector")).sort(), [...hosts].sort());
  assert.match(await pointAt(plot(0), 0.4, 0.1), /^node2 .* Time running 625 ms Median host 250 ms/);
  await slide("Merge ranks", 2);
  assert.deepEqual(await names("#cluster .tile"), ["rack0", "rack1"]);
  assert.deepEqual(await rows("#trend .legend .key"), ["rack0", "rack1"]);
  assert.equal(await caption(), "Supersteps 0–5 219 KiB");
});

scenario("a slider groups supersteps into frames, and two fields bound them", async () => {
  await press("Messages");
  await slide("Group supersteps", 2);
  assert.equal(await text("#frame-size"), "3 supersteps");
  assert.match(await pointAt(plot(0), 0.7, 0.1), /Supersteps 3–5 Time running 1.5 s/);
  await enter("First superstep", "1");
  await enter("Last superstep", "4");
  assert.equal(await caption(), "Supersteps 1–4 376 messages");
  assert.deepEqual(await labels("#trend .axis text"), ["1", "2", "3", "4"]);
  await slide("Frame", 1);
  assert.equal(await caption(), "Superstep 4 106 messages");
  await enter("Last superstep", "99");
  assert.equal(await control("Last superstep").inputValue(), "5");
});

scenario("kinds of traffic are told apart, and vertex messages are not added to the rest", async () => {
  await press("Messages");
  const totals = {
    "Point-to-point": "168", "Collective": "384", "One-sided": "12", "Vertex messages": "4,800",
    "All MPI": "564",
  };
  for (const [kind, total] of Object.entries(totals)) {
    await choose("Traffic", kind);
    assert.equal(await caption(), `Supersteps 0–5 ${total} messages`);
  }
  await choose("Traffic", "One-sided");
  assert.match(await pointAt(plot(2), 0.1, 0.1), /^rank 5 .* sent 8,192 bytes \(8 KiB\) Median rank 0 bytes/);
});

scenario("tiles are as large as the vertices or the memory", async () => {
  const area = async (name) => {
    const { width, height } = await boxOf(tile(name));
    return width * height;
  };
  const ratio = async () => Math.round(await area("rank 5") / await area("rank 4"));
  assert.equal(await ratio(), 3);
  assert.match(await pointAt(tile("rank 5"), 0.5, 0.5), /^rank 5 on node2 Vertices 3,000 \(30%\)/);
  await press("Memory");
  assert.equal(await ratio(), 1);
  assert.deepEqual(await labels(`${tile("rank 5")} text`), ["5", "6 MiB"]);
});

const withoutVertices = smallJob();
withoutVertices.work.vertices.fill(0);
scenario("without vertex counts, tiles go by memory", async () => {
  assert.ok(await button("Vertices").isDisabled());
  assert.deepEqual(await labels(`${tile("rank 7")} text`), ["7", "8 MiB"]);
}, withoutVertices);

scenario("a click on a tile filters its unit out of the other views, and in again", async () => {
  await press("Messages");
  await press("Ranks");
  await page.click(tile("rank 5"));
  assert.equal(await text("#units"), "7 ranks");
  assert.equal(await caption(), `Supersteps 0–5 ${6 * 21 + 49 * 6} messages`);
  assert.match(await timeLegend(), /^Running 12.5%/);
  assert.deepEqual(await names("#cluster [aria-checked=mixed]"), ["rack0", "node2"]);
  await page.click(tile("rank 5"));
  assert.equal(await caption(), "Supersteps 0–5 564 messages");

  await page.click(tile("rank 2"), { modifiers: ["Shift"] });
  assert.deepEqual(await names(".sector"), ["rank 2"]);
  await page.click(tile("rank 2"));
  assert.equal(await text("#frame .empty"), "Every unit is filtered out.");
  await press("Restore 8");
  await page.click("#cluster .group[aria-label=rack1]", { position: { x: 8, y: 6 } });
  assert.deepEqual((await names(".sector")).sort(), ["rank 0", "rank 1", "rank 4", "rank 5"]);
});

scenario("Cluster works by keyboard", async () => {
  await page.focus("#cluster [tabindex='0']");
  await page.keyboard.press("ArrowRight");
  assert.match(await tip(), /^node0 Ranks 2/);
  await page.keyboard.press("Enter");
  assert.equal(await text("#units"), "6 ranks");
});

const twoSlots = smallJob();
twoSlots.hosts[3].slots = 2;
scenario("Time first shows how the time of each host's slots divides", async () => {
  assert.equal(await timeLegend(), "Running 27.5% Disk wait 20% Idle 52.5%");
  assert.equal(await pointAt("#time .surface", 1.5 / 4, 0.5),
    "node2 Running 3.75 s (62.5%) Disk wait 1.5 s (25%) Idle 750 ms (12.5%) Slots 1");
  await clickAt(plot(0), 0.1, 0.5);
  assert.equal(await pointAt("#time .surface", 3.5 / 4, 0.5),
    "node3 Running 250 ms (12.5%) Disk wait 250 ms (12.5%) Idle 1.5 s (75%) Slots 2");
}, twoSlots);

scenario("Time splits a rank's time, and its key turns parts off", async () => {
  await press("Ranks");
  assert.equal(await timeLegend(), "Running 17.2% Disk wait 12.5% Slot wait 25% Blocked 45.3%");
  assert.match(await pointAt("#time .surface", 3.5 / 8, 0.5), /^rank 5 on node2 Time running 3 s \(50%\)/);
  assert.deepEqual(await names("#cluster .hover"), ["rank 5 on node2"]);
  await clickAt("#time .surface", 3.5 / 8, 0.5);
  assert.equal(await selected(), "5");
  for (const part of ["Disk wait", "Slot wait", "Blocked"]) await page.getByLabel(part).uncheck();
  assert.equal(await count("#time .bars"), 1);
  assert.equal((await labels("#time .grid text")).at(-1), "3 s");
});

scenario("a box in Trend selects the units whose curves pass through it", async () => {
  await drag(plot(0), [0.3, 0.02], [0.33, 0.4]);
  assert.equal(await selected(), "5");
  assert.deepEqual(await labels("#trend .halo"), ["rank 5", "rank 5", "rank 5"]);
  assert.equal(await count("#cluster .tile.dim"), 7);
  assert.deepEqual(await names(".sector.chosen"), ["rank 5"]);
  await page.keyboard.press("Escape");
  assert.equal(await selected(), "");
  await drag(plot(0), [0.6, 0.6], [0.7, 0.95]);
  assert.equal(await selected(), "0-4, 6-7");
  await press("Clear");
  assert.equal(await count("#cluster .tile.dim"), 0);
});

const spiked = seededJob({ hosts: 1, ranksPerHost: 4, bins: 20 });
spiked.work.running[0] = 90;
scenario("Trend cuts off a spike and gives its height, and names a heavy unit", async () => {
  assert.ok((await labels(`${plot(0)} >> .halo`)).includes("↑ 90 s"));
  assert.match((await labels(`${plot(0)} >> .grid text`)).at(-1), /^\d+ ms$/);
  assert.match(await pointAt(plot(0), 0.02, 0.05), /^rank 0 .* Time running 90 s/);
  assert.deepEqual(await labels(`${plot(1)} >> .halo`), ["rank 1"]);
}, spiked);

scenario("a click in Trend shows that frame, inside of a box too", async () => {
  await clickAt(plot(1), 2.5 / 6, 0.5);
  assert.equal(await caption(), "Superstep 2 (relax) 32.5 KiB");
  assert.equal(await text("#time .hint"), "Of each host's slots, in superstep 2 (relax)");
  await drag(plot(0), [0.55, 0.02], [0.95, 0.4]);
  assert.match(await caption(), /^Superstep 2/);
  await clickAt(plot(0), 4.5 / 6, 0.2);
  assert.match(await caption(), /^Superstep 4/);
  assert.equal(await selected(), "5");
});

scenario("Trend plots each of its measures", async () => {
  const greatestAtTheEnd = {
    "Time chart": {
      "Time waiting for disk": "125 ms", "Time waiting for a slot": "250 ms", "Time blocked": "500 ms",
      "Time running": "500 ms",
    },
    "Messages chart": { "Messages received": "16", "Peak messages waiting": "12", "Messages sent": "16" },
    "Bytes chart": {
      "Bytes received": "14,400", "Bytes paged in": "1,048,576", "Bytes evicted": "2,097,152",
      "Bytes spilled": "3,072", "Peak memory": "8,388,608", "Bytes sent": "14,400",
    },
  };
  for (const [index, [chart, measures]] of Object.entries(greatestAtTheEnd).entries()) {
    for (const [measure, value] of Object.entries(measures)) {
      await choose(chart, measure);
      assert.match(await pointAt(plot(index), 0.95, 0.05), RegExp(`Superstep 5 ${measure} ${value} `));
    }
  }
});

scenario("Trend's axes switch to seconds and to a log scale", async () => {
  await press("Seconds");
  assert.deepEqual(await labels("#trend .axis text"), ["0 s", "1 s", "2 s", "3 s", "4 s", "5 s", "6 s"]);
  await press("Supersteps");
  assert.deepEqual(await labels("#trend .axis text"), ["0", "1", "2", "3", "4", "5"]);
  const ticks = () => labels(`${plot(2)} >> .grid text`);
  assert.deepEqual(await ticks(), ["0 B", "5 KiB", "10 KiB"]);
  await page.getByLabel("Log scale").check();
  assert.deepEqual(await ticks(), ["1 KiB", "2 KiB", "4 KiB", "8 KiB"]);
});

scenario("ranks are selected by typing, and kept alone only if the text is valid", async () => {
  await enter("Selected ranks", "3-9");
  assert.equal(await count("input:invalid"), 1);
  assert.ok(await button("Keep only these").isDisabled());
  await enter("Selected ranks", "7 0,1");
  assert.equal(await selected(), "0-1, 7");
  await control("Selected ranks").fill("2-x");
  await button("Keep only these").click({ force: true });
  assert.equal(await text("#units"), "8 ranks");
  await control("Selected ranks").fill("1-2");
  await press("Keep only these");
  assert.deepEqual((await names(".sector")).sort(), ["rank 1", "rank 2"]);
});

scenario("the views follow the window's width", async () => {
  const size = page.viewportSize();
  await page.setViewportSize({ width: 800, height: 800 });
  await page.waitForFunction(() => globalThis.document.querySelector("#cluster svg").clientWidth > 700);
  assert.ok(await page.evaluate(() => globalThis.document.documentElement.scrollWidth) <= 800);
  await page.setViewportSize(size);
});
