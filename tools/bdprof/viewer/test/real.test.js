// The page's figures for real jobs, against what bdprof and the launcher print.
import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Cluster, obstacle } from "./support/bdmpi.js";
import { times } from "./support/jobs.js";

if (obstacle()) {
  console.log(`viewer: Skipped\n${obstacle()}`);
  process.exit(77);
}

const cluster = new Cluster();
const plain = cluster.trace("plain", 4, ["-ns", "2", "./ring", "2"]);
const paged = cluster.trace("paged", 2, ["-ns", "6", "-mem", "32M", "./ring", "10"]);
for (const { status, stderr } of [plain, paged]) assert.equal(status, 0, stderr);
cluster.trace("deadlock", 2, ["-ns", "4", "./ring", "2", "deadlock"]);
cpSync(join(cluster.folder, "plain"), join(cluster.folder, "lacking"), { recursive: true });
rmSync(join(cluster.folder, "lacking", "node-3.bdtrace"));

// Imported only now, since it starts the browser.
const {
  browser, chart, keys, openTab, page, pointAt, rows, scenario, selected, table, text, tile,
} = await import("./support/user.js");

const hostName = (host) => `ip-10-0-40-${101 + host}`;
const number = (digits) => Number(digits.replaceAll(",", ""));

async function show(fragment, ...report) {
  await page.goto("about:blank");
  assert.equal(await browser.openFile(cluster.report(...report), fragment), "ready");
}

/** Reads every cell of the matrix. The pairs that have messages are given as `bdprof pairs` gives them. */
async function pairsShown(size) {
  const pairs = [];
  await page.focus(chart("Frame"));
  for (let cell = 0; cell < size * size; cell++) {
    const moves = cell === 0 ? ["Home"] : cell % size === 0 ? ["ArrowDown", "Home"] : ["ArrowRight"];
    const tip = (await keys(...moves)).replaceAll("rank ", "");
    const [, from, to, messages, bytes] = /^(\S+) → (\S+) Messages (\S+) Bytes (\S+) byte/.exec(tip);
    if (messages !== "0") pairs.push([from, to, number(messages), number(bytes)].join());
  }
  return pairs;
}

const selections = [
  ["ranks", 8, "", []],
  ["hosts", 4, "&level=host", ["--by", "host"]],
  ["one superstep", 4, "&level=host&kind=p2p&bin=1&sum=", ["--by", "host", "--p2p", "--steps", "1:1"]],
];
for (const [name, size, fragment, options] of selections) {
  scenario(`the matrix of ${name} has the figures of bdprof pairs`, async () => {
    await show(`#diagram=matrix${fragment}`, "plain");
    const printed = cluster.bdprof("pairs", "plain", ...options).trim().split("\n").slice(1);
    assert.ok(printed.length > size);
    assert.deepEqual(await pairsShown(size), printed);
  }, null);
}

scenario("a message's size is given to the byte", async () => {
  await show("#diagram=matrix&kind=p2p", "plain");
  assert.match(await pointAt("#frame .surface", 6.5 / 8, 1.5 / 8),
    /^rank 1 → rank 6 Messages 1 Bytes 1,234,567 bytes/);
}, null);

/** The figure that follows `name`, in seconds or bytes, and how far from the truth its digits may be. */
function figure(words, name) {
  const [, digits, unit] = RegExp(`${name} +([\\d,.]+) (µs|ms|s|byte|MiB)`).exec(words);
  const scale = { µs: 1e-6, ms: 1e-3, s: 1, byte: 1, MiB: 2 ** 20 }[unit];
  return { value: number(digits) * scale, error: scale * 0.501 / 10 ** (digits.split(".")[1]?.length ?? 0) };
}

scenario("Hosts has the figures of -stats", async () => {
  await show("#tab=hosts", "paged");
  const figures = [
    ["Budget", "budget"], ["Peak memory", "peak memory"], ["Evicted", "paged out"], ["Spilled", "spilled"],
    ["Disk read", "read from disk"], ["Disk written", "written to disk"], ["Disk wait", "waiting for disk"],
  ];
  for (const host of [0, 1]) {
    const stats = paged.stderr.slice(paged.stderr.search(RegExp(`node ${host}: 6 slaves`)));
    const tip = await pointAt(`${table("Hosts")} tbody tr:nth-child(${host + 1})`, 0.5, 0.5);
    assert.ok(tip.startsWith(`${hostName(host)} Ranks 6`));
    assert.ok(figure(tip, "Evicted").value > 0);
    for (const [name, statsName] of figures) {
      const [ours, theirs] = [figure(tip, name), figure(stats, statsName)];
      assert.ok(Math.abs(ours.value - theirs.value) <= ours.error + theirs.error,
        `${name}: ${tip}\n${stats}`);
    }
  }
}, null);

scenario("Time has the shares of bdprof summary", async () => {
  await show("", "paged");
  const summary = cluster.bdprof("summary", "paged");
  const shares = (words) => words.match(/[\d.]+(?=%)/g).map(Number);
  for (const host of [0, 1]) {
    const tip = await pointAt("#time .surface", (host + 0.5) / 2, 0.5);
    const printed = shares(RegExp(`^  ${hostName(host)} .*`, "m").exec(summary)[0]);
    assert.ok(tip.startsWith(hostName(host)));
    assert.deepEqual(shares(tip).map((share, i) => Math.abs(share - printed[i]) <= 0.56), [true, true, true],
      `${tip}\n${summary}`);
  }
}, null);

scenario("Waits, Memory and Comparison list what their commands do", async () => {
  await show("#tab=waits", "paged", "--against", "plain");
  const waits = cluster.bdprof("waits", "paged");
  assert.deepEqual((await rows("#waits .item code")).slice(1), waits.match(/^MPI_.*/gm));
  const [, rank, stretch] = /% {2}rank (\d+), (.*)/.exec(waits);
  const cause = await text(`${table("Causes")} tbody th`);
  assert.ok(cause.startsWith(`rank ${rank} on ip-10-0-40-`) && cause.endsWith(stretch), cause);

  await openTab("Memory");
  const [, site] = /^ +120 MiB .* 12 {2}(.*)/m.exec(cluster.bdprof("memory", "paged"));
  assert.match(site, /^calloc in main \(ring.c:\d+\)/);
  assert.equal(await text("#memory tbody code"), site);

  await openTab("Comparison");
  const titles = cluster.bdprof("diff", "plain", "paged").match(/^(the job|site|path|allocation).*/gm);
  assert.deepEqual((await rows("#comparison [scope=rowgroup]")).sort(), titles.sort());
}, null);

scenario("a deadlock opens with the ranks of its cycle selected", async () => {
  await show("", "deadlock");
  assert.match(await text("#ending"), /^The job deadlocked/);
  assert.equal(await selected(), "2, 6");
  assert.match(await page.innerText(".finding .detail"), /^rank 2 .*MPI_Recv.*\nrank 6 .*MPI_Recv/m);
}, null);

scenario("a host whose file is missing has no trace, and the others keep their names", async () => {
  await show("#tab=hosts", "lacking");
  assert.deepEqual((await rows("#hosts tbody th")).slice(0, 3), times(3, hostName));
  await openTab("Overview");
  assert.match(await pointAt(tile("rank 7"), 0.5, 0.5), /Peak memory no trace/);
}, null);
