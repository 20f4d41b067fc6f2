// Frame: the chord diagram, the matrix and playback. smallJob() says where the figures come from.
import assert from "node:assert/strict";
import { seededJob } from "./support/jobs.js";
import {
  button, caption, choose, clickAt, control, count, labels, names, page, pixel, pointAt, pointAtShape, press,
  scenario, selected, slide, text, tip,
} from "./support/user.js";

const matrix = "#frame .surface";

scenario("the chord diagram has two arcs a unit, and rings of hosts and racks", async () => {
  assert.equal(await count(".sector .outgoing"), 8);
  assert.equal(await count(".sector [fill='url(#hatch)']"), 8);
  assert.equal(await count(".ribbon"), 8 * 7);
  assert.deepEqual((await labels(".ring.host text")).sort(), ["node0", "node1", "node2", "node3"]);
  assert.deepEqual((await labels(".ring.rack text")).sort(), ["rack0", "rack1"]);
  assert.equal(await text(".chord .legend"), "Outgoing Incoming Thickness: to itself, up to 48 B");

  const place = await pointAtShape(".sector[aria-label='rank 5'] .outgoing");
  assert.equal(await tip(),
    "rank 5 on node2 To others 70,992 bytes (69.3 KiB) From others 21,840 bytes (21.3 KiB) "
    + "To itself 48 bytes");
  assert.equal(await count(".ribbon:not(.dim)"), 2 * 7);
  await page.mouse.click(...place);
  assert.equal(await selected(), "5");
  await page.mouse.click(...place);
  assert.equal(await selected(), "");
});

scenario("a ribbon names its pair, and selects it", async () => {
  await choose("Traffic", "One-sided");
  assert.equal(await count(".ribbon"), 1);
  const place = await pointAtShape(".ribbon");
  assert.equal(await tip(),
    "rank 5 → rank 2 Messages 12 Bytes 49,152 bytes (48 KiB) Share of the bytes 100% One-sided only");
  await page.mouse.click(...place);
  assert.equal(await selected(), "2, 5");
});

scenario("the player steps, plays to the end and pauses", async () => {
  await press("Messages");
  await press("Next frame");
  assert.equal(await caption(), "Superstep 0 74 messages");
  const order = await names(".sector");
  await slide("Frame", 4);
  await press("Previous frame");
  assert.equal(await caption(), "Superstep 3 98 messages");
  await press("Next frame");
  await press("Play");
  await page.getByText("114 messages").waitFor();
  assert.ok(await button("Play").isVisible());
  assert.deepEqual(await names(".sector"), order);

  // Both clicks come before any timer can.
  await button("Play").evaluate((play) => [play.click(), play.click()]);
  await page.waitForTimeout(700);
  assert.equal(await caption(), "Superstep 0 74 messages");
  await press("All frames");
  assert.equal(await caption(), "Supersteps 0–5 564 messages");
  await press("Bytes");
  assert.equal(await caption(), "Supersteps 0–5 219 KiB");
});

scenario("the matrix shows each pair, to the pointer and the keyboard", async () => {
  await choose("Traffic", "One-sided");
  await press("Matrix");
  const fiveToTwo = [4.5 / 8, 3.5 / 8]; // The order is 0 1 4 5 2 3 6 7.
  assert.deepEqual(await pixel("#frame canvas", ...fiveToTwo), [0x0b, 0x17, 0x47, 255]);
  assert.deepEqual(await pixel("#frame canvas", 3.5 / 8, 4.5 / 8), [0, 0, 0, 0]);
  assert.match(await pointAt(matrix, ...fiveToTwo), /^rank 5 → rank 2 Messages 12 Bytes 49,152 bytes/);
  await clickAt(matrix, ...fiveToTwo);
  assert.equal(await selected(), "2, 5");
  await page.keyboard.press("ArrowUp");
  assert.match(await tip(), /^rank 4 → rank 2 Messages 0/);
  await page.keyboard.press("Enter");
  assert.equal(await selected(), "2, 4");
  await press("Chord");
  assert.equal(await count(".ribbon"), 1);
});

scenario("the matrix takes over past 40 units, and gives way when they are merged", async () => {
  assert.ok(await button("Chord").isDisabled());
  assert.equal(await count("#frame .heatmap"), 1);
  assert.equal(await control("Merge ranks").getAttribute("max"), "1");
  await slide("Merge ranks", 1);
  assert.equal(await count(".sector"), 3);
}, seededJob({ hosts: 3, ranksPerHost: 14, bins: 3 }));
