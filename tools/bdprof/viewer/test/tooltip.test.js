// Tooltips can be copied, and follow what changes under a pointer that rests.
import assert from "node:assert/strict";
import { smallJob } from "./support/jobs.js";
import {
  button, choose, control, keys, open, openTab, page, pointAt, pointAtShape, scenario, tip,
} from "./support/user.js";

const zeroToOne = [1.5 / 8, 0.5 / 8];

scenario("Ctrl+C copies the tooltip, unless text is selected", async () => {
  await open(smallJob(), "#diagram=matrix&kind=p2p");
  const field = control("Selected ranks");
  const copyAndPaste = async () => {
    await page.keyboard.press("Control+c");
    await field.fill("");
    await page.keyboard.press("Control+v");
    return (await field.inputValue()).replace(/\s+/g, " ");
  };
  const shown = await pointAt("#frame .surface", ...zeroToOne);
  assert.match(shown, /^rank 0 → rank 1 Messages 21 Bytes 21,504 bytes \(21 KiB\)/);
  assert.equal(await copyAndPaste(), shown);
  await field.fill("3-4");
  await page.keyboard.press("Control+a");
  assert.equal(await copyAndPaste(), "3-4");
}, null);

scenario("the matrix's tooltip follows steps and playback", async () => {
  await open(smallJob(), "#diagram=matrix&kind=p2p");
  await button("Next frame").focus();
  await pointAt("#frame .surface", ...zeroToOne);
  assert.match(await keys("Enter"), /^rank 0 → rank 1 Messages 1 /);
  assert.match(await keys("Enter", "Enter", "Enter"), /^rank 0 → rank 1 Messages 4 /);
  await keys("Shift+Tab", "Enter");
  await page.locator("#frame .caption:has-text('Superstep 5')").waitFor();
  assert.match(await tip(), /^rank 0 → rank 1 Messages 6 /);
  assert.equal(await keys("Escape"), null);
}, null);

scenario("the chord's tooltip follows steps", async () => {
  await choose("Traffic", "Point-to-point");
  await button("Next frame").focus();
  await pointAtShape(".sector[aria-label='rank 5'] .outgoing");
  assert.match(await tip(), /^rank 5 on node2 To others 21,504 bytes/);
  assert.match(await keys("Enter", "Enter"), /^rank 5 on node2 To others 2,048 bytes/);
});

scenario("the tooltip of Turns follows a zoom", async () => {
  await openTab("Turns");
  await button("Zoom in").focus();
  assert.match(await pointAt("#lane-0 canvas", 0.05, 0.25), /^rank 0 At 0\.\d+ s In Superstep 0/);
  assert.match(await keys("Enter"), /^rank 0, not running At 1\.6\d+ s In Superstep 1/);
});
