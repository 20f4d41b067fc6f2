// Reports of unusual shapes, with hostile text, or broken.
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { emptyJob, seededJob, smallComparison, smallJob } from "./support/jobs.js";
import { pack, pageWith, report } from "./support/payload.js";
import { expectNumbers, tour } from "./support/tour.js";
import { browser, count, page, pixel, pointAt, press, rows, scenario, text } from "./support/user.js";

const hostile = "</script><img src=x onerror=alert(1)><u>\"'&amp;$&";
const job = { ...smallJob(), command: hostile, racks: [hostile, "__proto__"], warnings: [hostile] };
for (const host of job.hosts) host.name = hostile;
for (const bin of job.bins) bin.label = hostile;
for (const path of job.paths) path.names = [hostile];
for (const finding of job.findings) finding.title = finding.detail = finding.advice = hostile;
for (const site of [...job.waits.sites, ...job.memory.sites]) site.name = site.advice = hostile;
for (const cause of job.waits.total.causes) cause.stretch = hostile;
const rowsOfChanges = smallComparison().sections[0].rows.map((row) => ({ ...row, name: hostile }));
job.comparison = { before: hostile, after: hostile, sections: [{ title: hostile, rows: rowsOfChanges }] };
scenario("labels stay text", async () => {
  assert.equal(await page.title(), `bdprof: ${hostile}`);
  for (const selector of ["#masthead code", ".warning", ".finding strong", ".detail", ".advice"]) {
    assert.equal(await text(selector), hostile);
  }
  assert.equal(await text("#trend .key"), hostile);
  assert.equal(await text("#frame .caption .clip"), `Supersteps 0–5 (${hostile})`);
  assert.ok((await pointAt("#cluster .tile", 0.5, 0.5)).startsWith(`rank 0 on ${hostile}`));
  await tour(page, async () => assert.equal(await count("img, u, body script"), 0));
  const places = [".path-title code", "#waits tbody code", "#memory .advice", "#comparison [scope=rowgroup]"];
  for (const selector of places) assert.equal(await page.locator(selector).first().textContent(), hostile);
}, job);

const shapes = {
  "one rank and one superstep": [seededJob({ hosts: 1, ranksPerHost: 1, bins: 1 }), 1],
  "a job that died at once": [emptyJob({ hosts: 2, ranksPerHost: 2, bins: 0 }), 4],
};
for (const [name, [shape, ranks]] of Object.entries(shapes)) {
  scenario(`every view is drawn for ${name}`, async () => {
    await page.getByLabel("Log scale").check();
    await tour(page, () => expectNumbers(page));
    assert.equal(await count(".sector"), ranks);
  }, shape);
}

scenario("one heavy rank stands out among 1,024", async () => {
  assert.equal(await count("#cluster .tile"), 1024);
  assert.match(await pointAt(".plot", 0.35, 0.05), /^rank 307 on node19/);
  await press("Ranks");
  assert.match(await pointAt("#time .surface", 307.5 / 1024, 0.5), /^rank 307 on node19/);
  const diagonal = 307.5 / 1024;
  assert.match(await pointAt("#frame .surface", diagonal, diagonal), /^rank 307 → rank 307 /);
  assert.match(await text("#tooltip small"), /^The greatest of/);
  assert.deepEqual(await pixel("#frame canvas", diagonal, diagonal), [0x0b, 0x17, 0x47, 255]);
  assert.ok((await pixel(".plot canvas", 0.35, 0.7))[3] > 0);
  assert.equal((await pixel(".plot canvas", 0.95, 0.5))[3], 0);
}, seededJob({ hosts: 64, ranksPerHost: 16, bins: 20, partners: 1, turnsPerRank: 2 }));

scenario("a page that cannot be read says why", async () => {
  const pages = {
    "it holds no trace": pageWith(""),
    "its data is damaged": pageWith(gzipSync(pack(smallJob())).subarray(0, -300).toString("base64")),
    "its data is of version 2, and this viewer reads version 1": report({ ...smallJob(), version: 2 }),
  };
  for (const [reason, html] of Object.entries(pages)) {
    assert.equal(await browser.openFile(browser.save(html)), "failed");
    assert.deepEqual(await rows("[role=alert]"),
      [`This report cannot be shown: ${reason}. Make one with: bdprof report DIR -o report.html`]);
  }
  // Firefox also writes to the console that it could not unpack the data.
  browser.problems = browser.problems.filter((problem) => !problem.includes("ReadableStream"));
}, null);
