// Made-up jobs: a small one whose every figure can be worked out by hand, and seeded ones of any size.
import { schema } from "./payload.js";

export const KiB = 1024;
export const MiB = 1024 * KiB;
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Numbers in [0, 1), from a linear congruential generator. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export function addRow(table, row) {
  for (const name in row) table[name].push(row[name]);
}

function wait(name, lost, causes = [], unfinished = []) {
  return { name, lost, other: lost / 2, queued: lost / 4, stuck: 0, causes, unfinished };
}

/** Hosts alternate between the racks, and a superstep takes a second. */
export function emptyJob({ hosts, ranksPerHost, racks = 0, bins }) {
  const ranks = hosts * ranksPerHost;
  const columns = (table, make) =>
    Object.fromEntries(Object.keys(schema[table]).map((name) => [name, make()]));
  return {
    version: 1,
    command: `bdmpiexec -np ${hosts} -ns ${ranksPerHost} -trace trace ./program`,
    began: 1_700_000_000,
    seconds: bins,
    ranks,
    racks: times(racks, (i) => `rack${i}`),
    hosts: times(hosts, (i) => ({
      name: `node${i}`, rack: racks && i % racks, firstRank: i * ranksPerHost, ranks: ranksPerHost,
      budget: 64 * MiB, slots: 1, until: bins, partial: false, state: "finished",
    })),
    bins: times(bins, (i) => ({ firstStep: i, lastStep: i, label: "", start: i, end: i + 1 })),
    links: [],
    paths: [],
    waits: { total: wait("", 0), sites: [], sitesLeftOut: 0 },
    memory: { sites: [], sitesLeftOut: 0, assignedRead: 0, assignedWritten: 0, diskRead: 0, diskWritten: 0 },
    comparison: null,
    findings: [],
    warnings: [],
    work: columns("work", () => new Float64Array(bins * ranks)),
    flows: { ...columns("flows", () => []), binStart: times(bins + 1, () => 0) },
    turns: columns("turns", () => []),
    samples: columns("samples", () => []),
  };
}

/** Calls `visit(bin, rank, send)` in order; it returns the rank's work in the bin. */
export function fill(job, visit) {
  job.bins.forEach((_, bin) => {
    for (let source = 0; source < job.ranks; source++) {
      const send = (target, messages, bytes, kind = 0, span = 1) =>
        addRow(job.flows, { source, target, span, kind, messages, bytes });
      const work = visit(bin, source, send);
      for (const name in work) job.work[name][bin * job.ranks + source] = work[name];
    }
    job.flows.binStart[bin + 1] = job.flows.source.length;
  });
}

export function finding(kind, rest) {
  const text = { title: `Found: ${kind}`, detail: `The ${kind} is so.`, advice: `Mend the ${kind}.` };
  return { kind, ...text, ranks: [], hosts: [], bins: null, path: null, wait: null, ...rest };
}

export function point(count, seconds, pending = 0) {
  const maxSeconds = count && 2 * seconds / count;
  return { count, seconds, maxSeconds, pending, maxPending: 2 * pending, runQueue: 1, memory: 8 * MiB };
}

function smallPaths() {
  const request = (origin, target, slowness) => ({
    origin, target, send: point(10, 0.001), receive: point(10, slowness, 10 * slowness),
    reply: point(10, 0.1), answer: point(10, slowness + 0.2),
  });
  const notice = { ...request(1, 0, 0.05), reply: point(0, 0), answer: point(0, 0) };
  return [
    { names: ["main", "notify"], pairs: [notice], pairsLeftOut: 0 },
    {
      names: ["main", "lookup", "fetch"],
      pairs: [request(0, 5, 2), request(1, 5, 4), request(2, 6, 0.5)],
      pairsLeftOut: 3,
    },
  ];
}

function smallWaits() {
  const solve = { rank: 5, stretch: "between its start and MPI_Allreduce in solve (a.c:9)", seconds: 6 };
  const load = { rank: 2, stretch: "between its start and MPI_Send in load (a.c:5)", seconds: 1 };
  return {
    total: wait("", 10, [solve, load]),
    sites: [
      wait("MPI_Allreduce in solve (a.c:9)", 8, [solve]), wait("MPI_Recv in load (a.c:6)", 2, [load], [0, 1]),
    ],
    sitesLeftOut: 2,
  };
}

function smallMemory() {
  const sites = [
    { name: "malloc (a.c:4)", ranks: 8, size: 9 * MiB, read: 36 * MiB + 1, written: 0, advice: "Shrink it." },
    { name: "memory of unknown origin", ranks: 0, size: 0, read: 0, written: 6 * MiB, advice: "" },
  ];
  const disk = { diskRead: 48 * MiB, diskWritten: 12 * MiB };
  return { sites, sitesLeftOut: 0, assignedRead: 36 * MiB, assignedWritten: 6 * MiB, ...disk };
}

export function smallComparison() {
  const rows = [
    { name: "time", unit: "seconds", before: 12, after: 6 },
    { name: "  running", unit: "seconds", before: 1, after: 1 },
    { name: "sent", unit: "bytes", before: 0, after: 1_234_567 },
  ];
  return { before: "./old\n   4 ranks", after: "./new\n   8 ranks", sections: [{ title: "the job", rows }] };
}

/**
 * 8 ranks on 4 hosts in 2 racks, for 6 supersteps. In superstep s, rank r sends s + 1 messages of 1 KiB to
 * r + 1 (with 100 vertex messages in them), and a collective message of 8 bytes to every rank. Rank 5 runs
 * four times as long as the others, has three times the vertices, and puts 2 messages of 4 KiB to rank 2.
 */
export function smallJob() {
  const job = emptyJob({ hosts: 4, ranksPerHost: 2, racks: 2, bins: 6 });
  job.bins[2].label = "relax";
  fill(job, (bin, rank, send) => {
    send((rank + 1) % 8, bin + 1, (bin + 1) * KiB);
    send((rank + 1) % 8, 100, 800, 3);
    send(0, 1, 8, 1, 8);
    if (rank === 5) send(2, 2, 8 * KiB, 2);
    const running = rank === 5 ? 0.5 : 0.125;
    return {
      running, diskWait: 0.125, slotWait: 0.25, blocked: 0.625 - running, pagedIn: MiB, evicted: 2 * MiB,
      spilled: 3 * KiB, vertices: rank === 5 ? 3000 : 1000, memory: (rank + 1) * MiB, pending: bin + rank,
    };
  });
  for (let rank = 0; rank < 8; rank++) {
    for (let bin = 0; bin < 6; bin++) {
      const start = bin + rank % 2 / 2;
      addRow(job.turns, { rank, start, end: start + 0.5, busy: job.work.running[rank], count: 3 });
    }
  }
  for (let host = 0; host < 4; host++) {
    for (let time = 1; time <= 6; time++) {
      const read = time * MiB;
      addRow(job.samples, { host, time, read, written: 4 * MiB, spilled: 0, memory: 8 * read, runQueue: 1 });
    }
    job.links.push({ from: host, to: (host + 1) % 4, bytes: (host + 1) * MiB });
  }
  Object.assign(job, { paths: smallPaths(), waits: smallWaits(), memory: smallMemory() });
  job.findings = [
    finding("skew", { ranks: [5] }), finding("overloaded", { ranks: [2] }),
    finding("link", { hosts: [2, 1] }),
    finding("traffic", { bins: [3, 5] }), finding("server", { ranks: [5], path: 1 }),
    finding("slow-host", { hosts: [2] }), finding("failed-host", { hosts: [3] }),
    finding("thrashing", { hosts: [1], bins: [1, 2] }), finding("late", { ranks: [2], wait: 1 }),
  ];
  return job;
}

/** smallJob(), with the file of node1 cut after superstep 2 and its samples after 1, and node3's missing. */
export function damagedJob() {
  const job = { ...smallJob(), warnings: ["node1.trace is damaged", "node3.trace is missing"] };
  Object.assign(job.hosts[1], { state: "cut short", until: 3, partial: true });
  Object.assign(job.hosts[3], { state: "missing", until: 0, partial: true, budget: 0 });
  const until = (rank) => job.hosts[rank >> 1].until;
  for (const column of Object.values(job.work)) {
    column.set(column.map((value, at) => (at >> 3 < until(at % 8) ? value : 0)));
  }
  const { flows, turns, samples } = job;
  flows.source.forEach((source, i) => {
    if (i >= flows.binStart[until(source)]) flows.messages[i] = flows.bytes[i] = 0;
  });
  const keep = (table, isKept) => Object.fromEntries(
    Object.entries(table).map(([name, column]) => [name, column.filter((_, i) => isKept(i))]));
  job.turns = keep(turns, (i) => turns.end[i] <= until(turns.rank[i]));
  job.samples = keep(samples, (i) => samples.time[i] <= [6, 2, 6, 0][samples.host[i]]);
  job.links = job.links.filter((link) => link.from !== 3);
  Object.assign(job.paths[1].pairs[2], { receive: point(0, 0), reply: point(0, 0) });
  job.paths[0].pairs[0] = { ...job.paths[0].pairs[0], target: 6, receive: point(0, 0) };
  job.findings = [finding("failed-host", { hosts: [3] })];
  return job;
}

/** A wave of traffic to `partners` ranks each, a collective in every superstep, and one heavy rank. */
export function seededJob({ seed = 1, partners = 4, collectiveBytes = 8, turnsPerRank = 40, ...shape }) {
  const random = seeded(seed);
  const job = emptyJob(shape);
  const { ranks, seconds } = job;
  const heavy = Math.floor(ranks * 0.3);
  const weights = times(ranks, (rank) => (rank === heavy ? 3 : 0.7 + 0.6 * random()));
  const targets = times(ranks, (rank) =>
    times(partners, (i) => (i < 2 ? rank + i : random() * ranks | 0) % ranks));
  fill(job, (bin, rank, send) => {
    const wave = 0.1 + Math.exp(-((4 * bin / shape.bins - 1.4) ** 2));
    const load = weights[rank] * wave * (0.9 + 0.2 * random());
    for (const target of targets[rank]) {
      const messages = Math.ceil(40 * load * weights[target] * (0.5 + random()));
      send(target, messages, messages * 4096 + 8 * (random() * 512 | 0));
    }
    send(0, 1, collectiveBytes, 1, ranks);
    const [running, diskWait, slotWait] = [load / 6, 0.1 * random(), 0.2 * random()];
    return {
      running, diskWait, slotWait, blocked: 1 - running - diskWait - slotWait,
      pagedIn: 4096 * (load * 900 | 0),
      vertices: 50_000 * weights[rank] | 0, memory: weights[rank] * 12 * MiB, pending: load * 9 | 0,
    };
  });
  const round = seconds / turnsPerRank;
  for (let rank = 0; rank < ranks; rank++) {
    for (let turn = 0; turn < turnsPerRank; turn++) {
      const start = round * (turn + rank % shape.ranksPerHost / shape.ranksPerHost);
      const busy = round / shape.ranksPerHost * (0.6 + 0.4 * random());
      addRow(job.turns, { rank, start, end: start + busy, busy, count: 1 });
    }
  }
  job.hosts.forEach((_, host) => {
    for (const time of times(200, (i) => (i + 1) * seconds / 200)) {
      const [read, written] = [random() * 9 * MiB | 0, random() * 3 * MiB | 0];
      const memory = (50 + 9 * random()) * MiB;
      addRow(job.samples, { host, time, read, written, spilled: 0, memory, runQueue: random() * 4 | 0 });
    }
    for (const to of job.hosts.keys()) {
      if (to !== host) job.links.push({ from: host, to, bytes: random() * 90 * MiB | 0 });
    }
  });
  const pairs = times(ranks, (origin) => {
    const wait = random() * (origin % 2 ? 0.1 : 2);
    return {
      origin, target: origin % 2 ? targets[origin].at(-1) ?? 0 : heavy, send: point(200, 0.002 * random()),
      receive: point(200, wait, 6 * wait), reply: point(200, 0.05), answer: point(200, wait + 0.06),
    };
  });
  job.paths = [{ names: ["main", "relax", "fetch"], pairs, pairsLeftOut: 0 }];
  job.findings = [finding("skew", { ranks: [heavy] })];
  return job;
}
