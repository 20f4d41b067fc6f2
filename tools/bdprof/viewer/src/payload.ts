// What `bdprof report` puts into the page. tools/bdprof/report.cpp writes it.
//
// The element <script id="trace" type="application/octet-stream"> holds, in base64, a gzip stream of: a
// little-endian u32 length, that many bytes of JSON (a Header), zeros up to a multiple of 8, and the
// columns. Times are seconds since the job began. Every string may come from a user, and is text.

/** A little-endian array. Its offset counts from the first column, and is a multiple of 8. */
export interface Column {
  type: "u8" | "u32" | "f32" | "f64";
  offset: number;
  length: number;
}

/** One master and its ranks. Masters that share a machine are named "machine/node". */
export interface Host {
  name: string;
  rack: number; // Into Header.racks. The hosts of a rack need not be neighbours.
  firstRank: number; // Hosts hold consecutive blocks of ranks, in order.
  ranks: number;
  budget: number; // Bytes; 0 if its file is missing.
  slots: number;
  state: "finished" | "failed" | "cut short" | "missing";
}

/** The finest unit of time: one superstep or, in a long trace, a run of them. */
export interface Bin {
  firstStep: number;
  lastStep: number;
  label: string; // May be empty.
  start: number;
  end: number;
}

/** What was seen at one of the four points of a request. The samples are taken at each event. */
export interface PathPoint {
  count: number;
  seconds: number; // In all.
  maxSeconds: number;
  pending: number; // Mean messages waiting at the rank.
  maxPending: number;
  runQueue: number; // Mean ranks waiting for a slot on its node.
  memory: number; // Peak bytes of the rank.
}

/** The messages of one path from one rank to another. A point that never happened has a count of 0. */
export interface PathPair {
  origin: number;
  target: number;
  send: PathPoint; // At the origin: the time in the send.
  receive: PathPoint; // At the target: from the send to the receive.
  reply: PathPoint; // At the target: from the receive to the reply.
  answer: PathPoint; // At the origin: from the send to the receive of the reply.
}

export interface Path {
  names: string[]; // Regions or call sites, from the first ancestor to the sender.
  pairs: PathPair[];
  pairsLeftOut: number; // Only the pairs with the most time are given.
}

export interface Finding {
  kind: "overloaded" | "skew" | "link" | "traffic" | "server" | "slow-host" | "failed-host" | "thrashing"
    | "ending";
  title: string;
  detail: string;
  advice: string;
  ranks: number[]; // What it is about; any of these may be empty.
  hosts: number[];
  bins: [first: number, last: number] | null;
  path: number | null; // Into Header.paths.
}

export interface Header {
  version: 1;
  command: string;
  began: number; // Seconds since 1970.
  seconds: number;
  ranks: number;
  racks: string[]; // Empty without a rack file; Host.rack is then 0.
  hosts: Host[];
  bins: Bin[];
  links: { from: number; to: number; bytes: number }[]; // What really crossed between hosts, in all.
  paths: Path[]; // By falling time.
  findings: Finding[];
  warnings: string[]; // Damage, and what was merged to keep the page small.

  /** f32, at [bin * ranks + rank]. The four times add up to the rank's time in the bin. */
  work: Record<
    | "running"
    | "blocked"
    | "slotWait"
    | "diskWait"
    | "pagedIn"
    | "evicted"
    | "spilled"
    | "vertices" // The last count given; 0 if the program gives none.
    | "memory" // Peak bytes.
    | "pending", // Peak messages waiting.
    Column
  >;

  /**
   * Sorted by bin; those of bin b are [binStart[b], binStart[b + 1]). Rank `source` sent `messages` and
   * `bytes` to each of the `span` ranks from `target` on. Flows may overlap, and then add up.
   * Kinds: 0 point-to-point, 1 collective, 2 one-sided, 3 vertex messages. The last travel inside the
   * others, so they are never added to them. binStart, source, target and span are u32; kind is u8; the
   * rest are f64.
   */
  flows: Record<"binStart" | "source" | "target" | "span" | "kind" | "messages" | "bytes", Column>;

  /**
   * Sorted by rank and then by time. From `start` to `end` the rank had `count` turns, and ran for `busy`
   * seconds. rank and count are u32; the rest are f64.
   */
  turns: Record<"rank" | "start" | "end" | "busy" | "count", Column>;

  /**
   * Sorted by host and then by time. `read` and `written` are the disk's bytes since the host's last
   * sample; `memory` is what the node held at `time`, and `runQueue` its ranks that waited for a slot.
   * host is u32; the rest are f64.
   */
  samples: Record<"host" | "time" | "read" | "written" | "memory" | "runQueue", Column>;
}
