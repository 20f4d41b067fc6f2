// Hosts: how each ended and what it did, and the bytes that really crossed between masters.
import { max, range, sum } from "d3-array";
import type { App, View } from "../app";
import { memo } from "../memo";
import { gapNotes, lacksEnd, noTrace } from "../model/coverage";
import { wholeRun } from "../model/frames";
import { type Dimension, totals } from "../model/measures";
import { rowsOf } from "../model/timeline";
import { pairMatrix } from "../model/traffic";
import { type Unit, shortName, touches, unitsAt } from "../model/units";
import type { Host } from "../payload";
import type { Trace } from "../trace";
import { css, hostColors, timeColors, unitColor } from "../ui/colors";
import { el, hint, note, panel, remarks } from "../ui/dom";
import { bytes, exactBytes } from "../ui/format";
import { heatmap } from "../ui/heatmap";
import { swatch } from "../ui/legend";
import { Reader } from "../ui/reader";
import { type TableColumn, sortableTable } from "../ui/table";

const longestName = 24;

export function stateBadge({ state }: Host): HTMLElement | null {
  return state === "finished" ? null : el("span", { class: "badge" }, state);
}

function hostColumns(trace: Trace, units: Unit[]): TableColumn<Unit>[] {
  const total = (measure: keyof Trace["work"]) => {
    const values = totals(trace, measure, units);
    const ofUnit = new Map(units.map((unit, i) => [unit, values[i]]));
    return (unit: Unit) => ofUnit.get(unit) ?? 0;
  };
  const samples = (name: keyof Trace["samples"], unit: Unit) =>
    trace.samples[name].subarray(...rowsOf(trace.samples.host, unit.id));
  const column = (name: string, color: string, dimension: Dimension, of: (unit: Unit) => number) => ({
    name, color, dimension,
    value: (unit: Unit) =>
      (trace.hosts[unit.id].state === "missing" || Number.isNaN(of(unit)) ? noTrace : of(unit)),
  });
  const spilled = total("spilled");
  const help = "Summed over the host's ranks";
  return [
    { name: "Ranks", color: "transparent", dimension: "count", value: (unit) => unit.ranks.length },
    column("Slots", "transparent", "count", (unit) => trace.hosts[unit.id].slots),
    column("Budget", hostColors.memory, "bytes", (unit) => trace.hosts[unit.id].budget),
    column("Peak memory", hostColors.memory, "bytes", (unit) => max(samples("memory", unit)) ?? NaN),
    { ...column("Running", timeColors.running, "seconds", total("running")), help },
    { ...column("Disk wait", timeColors.diskWait, "seconds", total("diskWait")), help },
    column("Paged in", hostColors.read, "bytes", total("pagedIn")),
    column("Evicted", hostColors.written, "bytes", total("evicted")),
    // Format version 1 has only what the ranks spilled, and not the master.
    column("Spilled", hostColors.written, "bytes",
      (unit) => Math.max(spilled(unit), sum(samples("spilled", unit)))),
    column("Disk read", hostColors.read, "bytes", (unit) => sum(samples("read", unit))),
    column("Disk written", hostColors.written, "bytes", (unit) => sum(samples("written", unit))),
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
        swatch(css(unitColor(trace, unit))), el("span", {}, shortName(unit, longestName)),
        trace.racks.length > 0 ? el("small", { class: "clip" }, trace.racks[unit.rack]) : null,
        stateBadge(trace.hosts[unit.id]),
      ],
      title: (unit) => unit.name,
      notes: (unit) => gapNotes(trace, unit.ranks, wholeRun(trace)),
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
  const reader = new Reader(body, "Links");
  const gaps = gapNotes(trace, range(trace.ranks), wholeRun(trace));
  const draw = memo((width: number, log: boolean) => {
    if (trace.links.length === 0) {
      const none = gaps.length > 0 ? "No crossing is in the trace." : "Nothing crossed between hosts.";
      body.replaceChildren(note(trace.hosts.length > 1 ? none : "There is one host."));
      return null;
    }
    const units = unitsAt(trace, "host");
    const place = new Map(units.map((unit, i) => [unit.id, i]));
    const values = new Float64Array(units.length ** 2);
    for (const link of trace.links) {
      const [from, to] = [place.get(link.from), place.get(link.to)];
      if (from !== undefined && to !== undefined) values[from * units.length + to] += link.bytes;
    }
    const asked = pairMatrix(trace, units, wholeRun(trace), "mpi", "bytes");
    const isUntraced = (from: number) => lacksEnd(trace.hosts[units[from].id]);
    const figure = (of: Float64Array, from: number, to: number) => {
      const value = of[from * units.length + to];
      return value === 0 && isUntraced(from) ? noTrace : exactBytes(value);
    };
    const picture = heatmap(reader, {
      title: "Bytes", rows: units, columns: units, rowTitle: "From host", columnTitle: "To host",
      values, dimension: "bytes", log, width, height: 480, isUntraced,
      color: (unit) => unitColor(trace, unit),
      onPick: (from, to) => app.pick(from, to),
      tip: (from, to) => ({
        title: `${units[from].name} → ${units[to].name}`,
        rows: [["Crossed", figure(values, from, to)], ["Sent by the ranks", figure(asked, from, to)]],
        notes: gapNotes(trace, units[from].ranks, wholeRun(trace)),
      }),
    });
    body.replaceChildren(picture.element);
    return picture;
  });
  const total = bytes(sum(trace.links, (link) => link.bytes));
  return {
    element: panel("links", "Links", [hint(`${total} really crossed between masters`)], body, remarks(gaps)),
    update: () => draw(body.clientWidth, app.state.log)?.select(app.state.selected),
  };
}
