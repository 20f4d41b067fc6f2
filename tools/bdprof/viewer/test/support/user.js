// What a user does to a report and reads from it. Importing this gives a test file its browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Browser } from "./browser.js";
import { smallJob } from "./jobs.js";
import { report } from "./payload.js";

export const browser = await Browser.start();
export const { page } = browser;

// The last test stops the browser: some versions of Node.js hold back `after` while it is open.
let unfinished = 0;

export async function open(job, fragment) {
  assert.equal(await browser.openFile(browser.save(report(job)), fragment), "ready");
}

/** A test that begins on a fresh report of `job`, if there is one, and fails on any problem in the page. */
export function scenario(name, steps, job = smallJob()) {
  unfinished++;
  test(name, async () => {
    try {
      browser.problems.length = 0;
      await page.mouse.move(0, 0);
      if (job) await open(job);
      await steps();
      assert.deepEqual(browser.problems, []);
    } finally {
      if (--unfinished === 0) await browser.stop();
    }
  });
}

const oneLine = (words) => words.replace(/\s+/g, " ").trim();
export const text = async (selector) => oneLine(await page.locator(selector).first().innerText());
export const rows = async (selector) => (await page.locator(selector).allInnerTexts()).map(oneLine);
/** For SVG, which has no innerText. */
export const labels = (selector) => page.locator(selector).allTextContents();
export const names = (selector) =>
  page.locator(selector).evaluateAll((all) => all.map((one) => one.getAttribute("aria-label")));
export const count = (selector) => page.locator(selector).count();
export const boxOf = (selector) => page.locator(selector).first().boundingBox();

export const control = (name) => page.locator(`:is(input, select)[aria-label="${name}"]`);
export const button = (name) => page.getByRole("button", { name, exact: true });
export const press = (name) => button(name).click();
export const slide = (name, stop) => control(name).fill(String(stop));
export const choose = (name, label) => control(name).selectOption({ label });
export const openTab = (name) => page.getByRole("tab", { name }).click();
export const currentTab = () => text("[role=tab][aria-selected=true]");
export const caption = () => text("#frame .caption");
export const tile = (name) => `#cluster .tile[aria-label^="${name}"]`;
export const plot = (index) => `.multiple >> nth=${index} >> .plot`;
export const table = (name) => `table[aria-label="${name}"]`;
export const chart = (name) => `[role=application][aria-label^="${name}"]`;
export const scrolled = () => page.evaluate(() => globalThis.scrollY);
export const selected = () => control("Selected ranks").inputValue();

export async function enter(name, value) {
  await control(name).fill(value);
  await control(name).press("Enter");
}

/** Moves to a place given in parts of the element's size, and returns the tooltip there. */
export async function pointAt(selector, across, down) {
  await page.locator(selector).first().waitFor({ state: "attached" });
  const { x, y, width, height } = await page.locator(selector).evaluateAll(([element]) => {
    element.scrollIntoView({ block: "nearest" });
    return element.getBoundingClientRect().toJSON();
  });
  await page.mouse.move(Math.round(x + across * width), Math.round(y + down * height));
  return tip();
}

/** Without its hints. */
export async function tip() {
  const shown = await page.evaluate(() =>
    globalThis.document.querySelector("#tooltip:not([hidden]) .figures")?.innerText);
  return shown === undefined ? null : oneLine(shown);
}

/** Presses keys, and returns the tooltip after the last. */
export async function keys(...names) {
  for (const name of names) await page.keyboard.press(name);
  return tip();
}

/** Points at a curved shape, whose middle need not be on it. */
export async function pointAtShape(selector) {
  const place = await page.locator(selector).first().evaluate((shape) => {
    shape.closest("svg").scrollIntoView({ block: "nearest" });
    const { left, right, top, bottom } = shape.getBoundingClientRect();
    const hits = [];
    for (let x = Math.ceil(left); x < right; x += 4) {
      for (let y = Math.ceil(top); y < bottom; y += 4) {
        if (shape.ownerDocument.elementFromPoint(x, y) === shape) hits.push([x, y]);
      }
    }
    return hits[hits.length >> 1];
  });
  await page.mouse.move(...place);
  return place;
}

export async function clickAt(selector, across, down) {
  await pointAt(selector, across, down);
  await page.mouse.down();
  await page.mouse.up();
}

export async function drag(selector, from, to) {
  await pointAt(selector, ...from);
  await page.mouse.down();
  await pointAt(selector, ...to);
  await page.mouse.up();
}

/** Red, green, blue and opacity of a canvas, at a place given in parts of its size. */
export function pixel(selector, across, down) {
  return page.locator(selector).first().evaluate((canvas, [x, y]) =>
    [...canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data],
  [across, down]);
}
