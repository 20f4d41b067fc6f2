// The table of a call path's origins or targets: time and count, beside the depth of the queues.
import { groups } from "d3-array";
import type { App } from "../app";
import { noTrace } from "../model/coverage";
import { type End, type Point, mayBeUnseen, meanSeconds, merged, sampledAt } from "../model/path_stats";
import { type Unit, groupOfRank, shortName, touches } from "../model/units";
import type { PathPair, PathPoint } from "../payload";
import { css, hostColors, running, unitColor } from "../ui/colors";
import { el } from "../ui/dom";
import { capital } from "../ui/format";
import { swatch } from "../ui/legend";
import { type TableColumn, sortableTable } from "../ui/table";

interface Row {
  unit: Unit;
  timed: PathPoint | null; // Null if there is no trace of it.
  sampled: PathPoint | null;
}

const longestName = 14;

const of = (part: "timed" | "sampled", figure: (point: PathPoint) => number) => (row: Row) => {
  const point = row[part];
  return point ? figure(point) : noTrace;
};
const time = { color: css(running), dimension: "seconds" } as const;
const queue = { color: hostColors.read, dimension: "count", help: "Messages waiting at the rank" } as const;
const columns: TableColumn<Row>[] = [
  { name: "Count", color: "#8793a3", dimension: "count", value: of("timed", (point) => point.count) },
  { name: "Total time", ...time, value: of("timed", (point) => point.seconds) },
  { name: "Mean time", ...time, value: of("timed", meanSeconds) },
  { name: "Longest", ...time, value: of("timed", (point) => point.maxSeconds) },
  { name: "Mean queue", ...queue, value: of("sampled", (point) => point.pending) },
  { name: "Peak queue", ...queue, value: of("sampled", (point) => point.maxPending) },
  {
    name: "Run queue", help: "Mean ranks waiting for a slot on its node", color: hostColors.runQueue,
    dimension: "count", value: of("sampled", (point) => point.runQueue),
  },
  {
    name: "Memory", help: "Peak of a rank", color: hostColors.memory, dimension: "bytes",
    value: of("sampled", (point) => point.memory),
  },
];

export function endTable(app: App, end: End) {
  const table = sortableTable<Row>({
    name: `By ${end}`,
    heading: capital(end),
    label: ({ unit }) => [swatch(css(unitColor(app.trace, unit))), shortName(unit, longestName)],
    title: ({ unit }) => unit.name,
    columns,
    sortBy: 1,
    onPick: ({ unit }) => app.pick(unit),
  });
  return {
    element: el("div", {}, el("h3", {}, `By ${end}`), table.element),
    /** Both ends of every pair must be among the units. */
    show(units: Unit[], pairs: PathPair[], point: Point) {
      const unitOf = groupOfRank(app.trace, units);
      const seen = (own: PathPair[], at: Point) => {
        const all = merged(own, at);
        return all.count === 0 && mayBeUnseen(app.trace, own, at) ? null : all;
      };
      table.show(groups(pairs, (pair) => unitOf[pair[end]]).sort(([a], [b]) => a - b).map(([unit, own]) =>
        ({ unit: units[unit], timed: seen(own, point), sampled: seen(own, sampledAt(end, point)) })));
    },
    select(ranks: ReadonlySet<number>) {
      table.select(({ unit }) => touches(unit, ranks));
    },
  };
}
