// The page in a window of 1280 × 720, with hosts whose names are long and differ only at their ends.
import assert from "node:assert/strict";
import { seededJob, smallComparison, smallJob } from "./support/jobs.js";
import {
  button, control, drag, labels, open, openTab, page, rows, scenario, scrolled, slide, text,
} from "./support/user.js";

function inCloud(job, domain = "") {
  job.hosts.forEach((host, i) => Object.assign(host, { name: `ip-10-0-40-${101 + i}${domain}` }));
  return { ...job, comparison: smallComparison() };
}

/** The pairs of texts under `selector` that are drawn over each other. */
const overlaps = (selector) => page.locator(selector).evaluate((root) => {
  const texts = [...root.querySelectorAll("h2, h3, thead button, td, svg text")].map((element) => {
    const range = root.ownerDocument.createRange();
    range.selectNodeContents(element);
    return { text: element.textContent, box: range.getBoundingClientRect() };
  });
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  return texts.flatMap((a, i) =>
    texts.slice(0, i).filter((b) => meet(a.box, b.box)).map((b) => [a.text, b.text]));
});

scenario("no headings overlap in Hosts and Call paths, and no table is cut off", async () => {
  await open(inCloud(smallJob()), "#level=host&path=1");
  for (const [tab, id] of [["Hosts", "#tab-hosts"], ["Call paths", "#tab-paths"]]) {
    await openTab(tab);
    assert.deepEqual(await overlaps(id), []);
    const hiddenWidths = await page.locator(`${id} .table`)
      .evaluateAll((tables) => tables.map((table) => table.scrollWidth - table.clientWidth));
    assert.deepEqual(new Set(hiddenWidths), new Set([0]));
  }
}, null);

for (const domain of ["", ".eu-west-1.compute.internal"]) {
  scenario(`hosts named like ip-10-0-40-101${domain} get different labels`, async () => {
    const expectNumbered = (found, copies = 1) => assert.deepEqual(
      found.map((label) => /10[1-8]/.exec(label)?.[0]).sort(),
      [..."12345678"].flatMap((digit) => Array(copies).fill(`10${digit}`)));
    await open(inCloud(seededJob({ hosts: 8, ranksPerHost: 2, bins: 2 }), domain));
    for (const selector of ["#time .name", "#cluster .group text", ".ring.host text"]) {
      expectNumbered(await labels(selector));
    }
    await slide("Merge ranks", 1);
    for (const selector of ["#cluster .strong", ".sector text"]) expectNumbered(await labels(selector));
    await openTab("Hosts");
    expectNumbered(await rows("#hosts tbody th"));
    expectNumbered((await labels("#links text")).filter((label) => /10\d(?! )/.test(label)), 2);
    assert.deepEqual(await overlaps("#links"), []);
    await openTab("Call paths");
    expectNumbered(await rows("[aria-label='By origin'] tbody th"));
  }, null);
}

scenario("typing in the toolbar does not scroll the page", async () => {
  await page.evaluate(() => globalThis.scrollTo(0, 150));
  for (const [name, typed] of [["Selected ranks", "1-3"], ["Last superstep", "4"]]) {
    const { x, y } = await control(name).boundingBox();
    await page.mouse.click(x + 20, y + 10);
    await page.keyboard.press("Control+a");
    await page.keyboard.type(`${typed}\n`);
    assert.equal(await control(name).inputValue(), typed);
    assert.equal(await scrolled(), 150);
  }
}, inCloud(smallJob()));

scenario("the way to zoom out of Turns stays on the screen", async () => {
  await openTab("Turns");
  await page.locator("#lane-7").evaluate((lane) => lane.scrollIntoView());
  await drag("#lane-7 .overlay", [0.5, 0.5], [0.75, 0.5]);
  assert.ok(await scrolled() > 720);
  const { x, y } = await button("Whole run").boundingBox();
  await page.mouse.click(x + 10, y + 10);
  assert.match(await text("#turns output"), /^0.00 s to 2.00 s/);
}, inCloud(seededJob({ hosts: 8, ranksPerHost: 4, bins: 2 })));
