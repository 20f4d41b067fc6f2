// Visits every view of the open report.
import assert from "node:assert/strict";

/** Calls `look` at each finding, and at each tab with the ranks merged in each way. */
export async function tour(page, look) {
  for (const card of await page.locator(".finding").all()) {
    await card.dispatchEvent("click");
    await look();
  }
  await page.getByRole("tab").first().dispatchEvent("click");
  const merge = page.locator("[aria-label='Merge ranks']");
  for (let level = Number(await merge.getAttribute("max")); level >= 0; level--) {
    await merge.fill(String(level));
    for (const tab of (await page.getByRole("tab").all()).reverse()) {
      await tab.dispatchEvent("click");
      await look();
    }
  }
}

/** Fails if a calculation went wrong on its way to a label or a shape. */
export async function expectNumbers(page) {
  const wrong = await page.locator("main").evaluate((main) => {
    const markup = new globalThis.XMLSerializer().serializeToString(main);
    const at = markup.search(/\bNaN|Infinity|∞|\bundefined\b/);
    return at < 0 ? null : markup.slice(Math.max(0, at - 100), at + 20);
  });
  assert.equal(wrong, null);
}
