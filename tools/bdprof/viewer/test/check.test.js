// scripts/check.js, as typed.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { finding, smallJob } from "./support/jobs.js";
import { pageWith, report } from "./support/payload.js";

const cwd = mkdtempSync(join(tmpdir(), "bdprof-check-"));
after(() => rmSync(cwd, { recursive: true }));
const withFindings = (...findings) => report({ ...smallJob(), findings });
writeFileSync(join(cwd, "skew.html"), withFindings(finding("skew", { ranks: [5] })));
writeFileSync(join(cwd, "wrong.html"), withFindings(finding("server", { path: 9 })));
writeFileSync(join(cwd, "empty.html"), pageWith(""));

function check(args, reports = "") {
  const script = fileURLToPath(new URL("../scripts/check.js", import.meta.url));
  const env = { ...process.env, BDPROF_REPORTS: reports };
  return spawnSync(process.execPath, [script, ...args], { cwd, env, encoding: "utf8" });
}

test("a report with the expected finding passes", () => {
  const { status, stdout } = check([], "skew.html=skew");
  assert.deepEqual([status, stdout], [0, "ok skew.html: findings: skew\n"]);
});

test("other findings, errors in the page and a page without data fail", () => {
  const { status, stdout, stderr } = check(["skew.html=none", "skew.html=link", "wrong.html", "empty.html"]);
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /expected none, found skew\n.*expected link, found skew\n/);
  assert.match(stderr, /FAILED wrong.html: .*TypeError.*FAILED empty.html: .*holds no trace/s);
});

test("no reports is a mistake", () => {
  assert.equal(check([]).status, 2);
});
