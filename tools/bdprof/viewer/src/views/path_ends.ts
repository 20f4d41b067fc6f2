// The table of a call path's origins or targets: time and count, beside the depth of the queues.
import { groups } from "d3-array";
import type { App } from "../app";
import { type End, type Point, meanSeconds, merged, sampledAt } from "../model/path_stats";
import { type Unit, groupOfRank, touches } from "../model/units";
import type { PathPair, PathPoint } from "../payload";
import { css, hostColors, running, unitColor } from "../ui/colors";
import { el } from "../ui/dom";
import { bytes, capital, count, seconds } from "../ui/format";
import { swatch } from "../ui/legend";
import { type TableColumn, sortableTable } from "../ui/table";

interface Row {
  unit: Unit;
  timed: PathPoint;
  sampled: PathPoint;
}

const time = { color: css(running), format: seconds };
const queue = { color: hostColors.read, format: count, help: "Messages waiting at the rank" };
const columns: TableColumn<Row>[] = [
  { name: "Count", color: "#8793a3", format: count, value: (row) => row.timed.count },
  { name: "Total time", ...time, value: (row) => row.timed.seconds },
  { name: "Mean time", ...time, value: (row) => meanSeconds(row.timed) },
  { name: "Longest", ...time, value: (row) => row.timed.maxSeconds },
  { name: "Mean queue", ...queue, value: (row) => row.sampled.pending },
  { name: "Peak queue", ...queue, value: (row) => row.sampled.maxPending },
  {
    name: "Run queue", help: "Mean ranks waiting for a slot on its node", color: hostColors.runQueue,
    format: count, value: (row) => row.sampled.runQueue,
  },
  {
    name: "Memory", help: "Peak of a rank", color: hostColors.memory, format: bytes,
    value: (row) => row.sampled.memory,
  },
];

export function endTable(app: App, end: End) {
  const table = sortableTable<Row>({
    name: `By ${end}`,
    heading: capital(end),
    label: ({ unit }) => [swatch(css(unitColor(app.trace, unit))), el("span", { class: "clip" }, unit.name)],
    columns,
    sortBy: 1,
    onPick: ({ unit }) => app.pick(unit),
  });
  return {
    element: el("div", {}, el("h3", {}, `By ${end}`), table.element),
    /** Both ends of every pair must be among the units. */
    show(units: Unit[], pairs: PathPair[], point: Point) {
      const unitOf = groupOfRank(app.trace, units);
      table.show(groups(pairs, (pair) => unitOf[pair[end]]).sort(([a], [b]) => a - b).map(([unit, own]) =>
        ({ unit: units[unit], timed: merged(own, point), sampled: merged(own, sampledAt(end, point)) })));
    },
    select(ranks: ReadonlySet<number>) {
      table.select(({ unit }) => touches(unit, ranks));
    },
  };
}
