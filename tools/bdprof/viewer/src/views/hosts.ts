// Hosts: how each ended and what it did, and the bytes that really crossed between masters.
import { max, sum } from "d3-array";
import type { App, View } from "../app";
import { memo } from "../memo";
import { totals } from "../model/measures";
import { rowsOf } from "../model/timeline";
import { pairMatrix } from "../model/traffic";
import { type Unit, touches, unitsAt } from "../model/units";
import type { Host } from "../payload";
import type { Trace } from "../trace";
import { css, hostColors, timeColors, unitColor } from "../ui/colors";
import { el, hint, note, panel } from "../ui/dom";
import { bytes, count, seconds } from "../ui/format";
import { heatmap } from "../ui/heatmap";
import { swatch } from "../ui/legend";
import { type TableColumn, sortableTable } from "../ui/table";

export function stateBadge({ state }: Host): HTMLElement | null {
  return state === "finished" ? null : el("span", { class: "badge" }, state);
}

function hostColumns(trace: Trace, units: Unit[]): TableColumn<Unit>[] {
  const total = (measure: keyof Trace["work"]) => {
    const values = totals(trace, measure, units);
    const ofUnit = new Map(units.map((unit, i) => [unit, values[i]]));
    return (unit: Unit) => ofUnit.get(unit) ?? 0;
  };
  const peak = (unit: Unit) =>
    max(trace.samples.memory.subarray(...rowsOf(trace.samples.host, unit.id))) ?? 0;
  const plain = { color: "transparent", format: count };
  const memory = { color: hostColors.memory, format: bytes };
  const disk = { color: hostColors.written, format: bytes };
  const help = "Summed over the host's ranks";
  return [
    { name: "Ranks", ...plain, value: (unit) => unit.ranks.length },
    { name: "Slots", ...plain, value: (unit) => trace.hosts[unit.id].slots },
    { name: "Budget", ...memory, value: (unit) => trace.hosts[unit.id].budget },
    { name: "Peak memory", ...memory, value: peak },
    { name: "Running", help, color: timeColors.running, format: seconds, value: total("running") },
    { name: "Disk wait", help, color: timeColors.diskWait, format: seconds, value: total("diskWait") },
    { name: "Paged in", ...disk, value: total("pagedIn") },
    { name: "Evicted", ...disk, value: total("evicted") },
    { name: "Spilled", ...disk, value: total("spilled") },
  ];
}

export function hostsView(app: App): View {
  const { trace } = app;
  const element = panel("hosts", "Hosts", [hint("Over the whole run, with no filter")]);
  const draw = memo(() => {
    const units = unitsAt(trace, "host");
    const table = sortableTable<Unit>({
      name: "Hosts",
      heading: "Host",
      label: (unit) => [
        swatch(css(unitColor(trace, unit))), el("span", { class: "clip" }, unit.name),
        trace.racks.length > 0 ? el("small", { class: "clip" }, trace.racks[unit.rack]) : null,
        stateBadge(trace.hosts[unit.id]),
      ],
      columns: hostColumns(trace, units),
      sortBy: null,
      onPick: (unit) => app.pick(unit),
    });
    table.show(units);
    element.append(table.element);
    return table;
  });
  return { element, update: () => draw().select((unit) => touches(unit, app.state.selected)) };
}

export function linksView(app: App): View {
  const { trace } = app;
  const body = el("div", { class: "chart" });
  const draw = memo((width: number, log: boolean) => {
    if (trace.links.length === 0) {
      const reason = trace.hosts.length > 1 ? "Nothing crossed between hosts." : "There is one host.";
      body.replaceChildren(note(reason));
      return null;
    }
    const units = unitsAt(trace, "host");
    const place = new Map(units.map((unit, i) => [unit.id, i]));
    const values = new Float64Array(units.length ** 2);
    for (const link of trace.links) {
      const [from, to] = [place.get(link.from), place.get(link.to)];
      if (from !== undefined && to !== undefined) values[from * units.length + to] += link.bytes;
    }
    const asked = pairMatrix(trace, units, [0, trace.bins.length - 1], "mpi", "bytes");
    const picture = heatmap({
      title: "Bytes", rows: units, columns: units, rowTitle: "From host", columnTitle: "To host",
      values, dimension: "bytes", log, width, height: 480,
      color: (unit) => unitColor(trace, unit),
      onPick: (from, to) => app.pick(from, to),
      tip: (from, to) => ({
        title: `${units[from].name} → ${units[to].name}`,
        rows: [["Crossed", bytes(values[from * units.length + to])],
          ["Sent by the ranks", bytes(asked[from * units.length + to])]],
      }),
    });
    body.replaceChildren(picture.element);
    return picture;
  });
  const total = bytes(sum(trace.links, (link) => link.bytes));
  return {
    element: panel("links", "Links", [hint(`${total} really crossed between masters`)], body),
    update: () => draw(body.clientWidth, app.state.log)?.select(app.state.selected),
  };
}
