// The calculations, on random input, against plain ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { emptyJob, fill, seeded, times } from "./support/jobs.js";

const modules = ["traffic", "units", "order", "curves", "chord_layout", "short_names", "ending"];
const { outputFiles: [bundle] } = buildSync({
  stdin: {
    contents: modules.map((name) => `export * from "./${name}";`).join(""),
    resolveDir: fileURLToPath(new URL("../src/model", import.meta.url)),
  },
  bundle: true, format: "esm", write: false,
});
const model = await import(`data:text/javascript,${encodeURIComponent(bundle.text)}`);
const random = seeded(7);
const below = (limit) => Math.floor(random() * limit);
const total = (values) => values.reduce((a, b) => a + b, 0);

test("flows add up as their pairs do, whatever is merged or filtered out", () => {
  for (let round = 0; round < 60; round++) {
    const job = emptyJob({ hosts: 1 + below(5), ranksPerHost: 1 + below(4), racks: 2, bins: 3 });
    const pairs = [];
    fill(job, (bin, source, send) => times(3, () => {
      const [first, bytes, kind] = [below(job.ranks), below(1000), below(4)];
      const span = 1 + below(job.ranks - first);
      send(first, 1, bytes, kind, span);
      if (kind < 3) pairs.push(...times(span, (i) => ({ bin, source, target: first + i, bytes })));
    }) && {});
    const between = (sources, targets, bins) => total(pairs
      .filter((pair) => sources.includes(pair.source) && targets.includes(pair.target)
        && bins.includes(pair.bin))
      .map((pair) => pair.bytes));
    const hidden = new Set(times(below(4), () => below(job.ranks)));
    const units = model.withoutHidden(model.unitsAt(job, ["rank", "host", "rack"][round % 3]), hidden);
    assert.deepEqual([...model.pairMatrix(job, units, [1, 2], "mpi", "bytes")],
      units.flatMap((from) => units.map((to) => between(from.ranks, to.ranks, [1, 2]))));

    const shown = units.flatMap((unit) => unit.ranks);
    const { bytesSent, bytesReceived } = model.rankTraffic(job, "mpi", hidden);
    for (const rank of shown) {
      assert.equal(bytesSent[job.ranks + rank], between([rank], shown, [1]));
      assert.equal(bytesReceived[job.ranks + rank], between(shown, [rank], [1]));
    }
  }
});

function plainCrossings(order, matrix) {
  const n = order.length;
  const weight = (a, b) => matrix[order[a] * n + order[b]] + matrix[order[b] * n + order[a]];
  const chords = times(n, (a) => times(n, (b) => [a, b])).flat().filter(([a, b]) => a < b);
  return total(chords.flatMap(([a, c]) =>
    chords.map(([b, d]) => (a < b && b < c && c < d ? weight(a, c) * weight(b, d) : 0))));
}

test("the order reduces crossings, and keeps hosts and racks together", () => {
  const units = model.unitsAt(emptyJob({ hosts: 4, ranksPerHost: 3, racks: 2, bins: 1 }), "rank");
  const natural = times(12, (i) => i);
  for (let round = 0; round < 10; round++) {
    const matrix = Float64Array.from({ length: 144 }, () => (random() < 0.15 ? below(100) : 0));
    const order = model.circularOrder(units, matrix);
    assert.deepEqual([...order].sort((a, b) => a - b), natural);
    assert.equal(model.crossings(order, matrix), plainCrossings(order, matrix));
    assert.ok(plainCrossings(order, matrix) < plainCrossings(natural, matrix));
    const runs = (level) => order.filter((unit, i) => units[unit][level] !== units[order[i - 1]]?.[level]);
    assert.deepEqual([runs("host").length, runs("rack").length], [4, 2]);
  }
});

test("both ends of a ribbon are as wide as its traffic, and lie on its units' arcs", () => {
  const matrix = Float64Array.from({ length: 25 }, () => 1 + below(100));
  const { sectors, ribbons } = model.chordLayout([0, 1, 2, 3, 4], matrix);
  const width = ({ startAngle, endAngle }) => endAngle - startAngle;
  const scale = width(ribbons[0].source) / ribbons[0].value;
  assert.equal(ribbons.length, 20);
  for (const { from, to, source, target } of ribbons) {
    for (const [end, arc] of [[source, sectors[from].outgoing], [target, sectors[to].incoming]]) {
      assert.ok(Math.abs(width(end) - scale * matrix[from * 5 + to]) < 1e-9);
      assert.ok(arc.startAngle <= end.startAngle && end.endAngle <= arc.endAngle);
    }
  }
  assert.ok(sectors.at(-1).endAngle < 2 * Math.PI);
});

test("short names stay apart and within their room, and keep the part that differs", () => {
  const short = (names, room) => names.map((_, i) => model.shortener(names)(i, room));
  assert.deepEqual(short(["alpha.example.org", "beta"], 6), ["alpha…", "beta"]);
  assert.deepEqual(short(["ip-10-0-40-101", "ip-10-0-40-112"], 4), ["…101", "…112"]);
  assert.deepEqual(short(["ip-10-0-40-101.internal", "ip-10-0-40-112.internal"], 5), ["…101…", "…112…"]);
  for (let round = 0; round < 200; round++) {
    const name = () => times(1 + below(20), () => "ab-"[below(3)]).join("");
    const names = [...new Set(times(2 + below(8), name))];
    const room = 2 + below(12);
    const labels = short(names, room);
    assert.equal(new Set(labels).size, names.length);
    assert.ok(labels.every((label) => label.length <= room));
  }
});

test("the ending blames a host only if it failed", () => {
  const ending = (...states) =>
    model.endingOf({ findings: [], hosts: states.map((state, i) => ({ state, name: `node${i}` })) }).text;
  assert.equal(ending("finished", "finished"), "The job finished");
  assert.equal(ending("cut short", "failed"), "The job failed on host node1");
  assert.equal(ending("finished", "missing"), "The job finished on 1 of 2 hosts; the rest is not known");
  assert.match(ending("cut short", "missing"), /^The trace stops short/);
});

test("a box meets a curve between its points too", () => {
  const curves = model.makeCurves(Float64Array.of(0, 100, 0), [10, 20, 30], 40, (value) => value);
  assert.ok(model.passesThrough(curves, 0, [[14, 45], [16, 55]]));
  assert.ok(model.passesThrough(curves, 0, [[11, 95], [29, 99]]));
  assert.ok(!model.passesThrough(curves, 0, [[18, 10], [22, 70]]));
});
