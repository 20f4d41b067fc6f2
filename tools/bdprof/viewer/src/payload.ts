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
  until: number; // When its trace ends; 0 if its file is missing.
  partial: boolean; // It lacks so much of the job that it must be left out of medians and comparisons.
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

/** What `bdprof waits` prints of one call site. Seconds are summed over ranks. */
export interface Wait {
  name: string; // "MPI_Allreduce in main (late.c:31)"
  lost: number; // To late peers.
  other: number; // While peers waited for their turns or the disk, or a message was on its way.
  queued: number; // For the rank's own slot or disk.
  stuck: number; // In waits that never ended, and for no rank that was still running.
  /** The largest parts of `lost`. A stretch reads "between MPI_Bcast in ... and MPI_Wait in ...". */
  causes: { rank: number; stretch: string; seconds: number }[];
  unfinished: number[]; // The ranks that were still waiting here when they ended.
}

/** What `bdprof memory` prints. Bytes are summed over ranks, and sites are by falling traffic. */
export interface Memory {
  /** `size` and `ranks` are 0 if they are not known. `advice` may be empty. */
  sites: { name: string; ranks: number; size: number; read: number; written: number; advice: string }[];
  sitesLeftOut: number;
  assignedRead: number; // Of diskRead, to sites.
  assignedWritten: number;
  diskRead: number;
  diskWritten: number;
}

/** What `bdprof diff` prints, with this run as `after`. An indented name is a part of the row above. */
export interface Comparison {
  before: string; // Two lines on the run.
  after: string;
  sections: {
    title: string;
    rows: { name: string; unit: "seconds" | "bytes" | "count"; before: number; after: number }[];
  }[];
}

export interface Finding {
  kind: "overloaded" | "skew" | "link" | "traffic" | "server" | "slow-host" | "failed-host" | "thrashing"
    | "ending" | "late";
  title: string;
  detail: string;
  advice: string;
  ranks: number[]; // What it is about; any of these may be empty.
  hosts: number[];
  bins: [first: number, last: number] | null;
  path: number | null; // Into Header.paths.
  wait: number | null; // Into the sites of Header.waits.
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
  /** Sites are by falling lost time. Null for a trace of format version 1. */
  waits: { total: Wait; sites: Wait[]; sitesLeftOut: number } | null;
  memory: Memory;
  comparison: Comparison | null; // With `--against`.
  findings: Finding[];
  warnings: string[]; // Damage, and what was merged to keep the page small.

  /**
   * At [bin * ranks + rank]. The four times are f32, and add up to the rank's time in the bin; the rest
   * are f64.
   */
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
   * Sorted by host and then by time. `read`, `written` and `spilled` are bytes since the host's last
   * sample; `memory` is the most that the node held since then, and `runQueue` its ranks that waited for
   * a slot. host is u32; the rest are f64.
   */
  samples: Record<"host" | "time" | "read" | "written" | "spilled" | "memory" | "runQueue", Column>;
}
