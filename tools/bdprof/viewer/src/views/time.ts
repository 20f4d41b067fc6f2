// Time: how the time of each host's slots divides or, on request, that of each unit's mean rank.
import { max, sum } from "d3-array";
import type { App, View } from "../app";
import { memo } from "../memo";
import { gapNotes, noTrace, tracedRanks } from "../model/coverage";
import { type Span, spanName } from "../model/frames";
import { type TimePart, measures, series, timeParts } from "../model/measures";
import { type SlotPart, slotTime } from "../model/slot_time";
import { type Unit, fullName, ranksOf } from "../model/units";
import type { State } from "../state";
import { timeColors } from "../ui/colors";
import { type Columns, columnChart } from "../ui/columns";
import { checkbox, segmented } from "../ui/controls";
import { el, hint, note, panel, styled } from "../ui/dom";
import { count, percent, seconds } from "../ui/format";
import { swatch } from "../ui/legend";
import { Reader } from "../ui/reader";
import { shareScale, valueScale } from "../ui/scales";
import type { Tip } from "../ui/tooltip";

const partNames: Record<TimePart | SlotPart, string> = {
  running: "Running", diskWait: "Disk wait", slotWait: "Slot wait", blocked: "Blocked", idle: "Idle",
};
const slotParts: SlotPart[] = ["running", "diskWait", "idle"];

const paint = (part: TimePart | SlotPart) =>
  ({ color: timeColors[part], ink: part === "running" || part === "diskWait" ? "#fff" : "#10161f" });
const timeAndShare = (time: number, all: number) =>
  (Number.isNaN(time) ? noTrace : `${seconds(time)} (${percent(time, all)})`);
const shareText = (time: number, all: number, isTraced: boolean) => (isTraced ? percent(time, all) : noTrace);

/** A host's slots serve all its ranks, so a filter can only leave out a whole host. */
function byHost({ trace }: App, units: Unit[], span: Span, width: number, legend: HTMLElement): Columns {
  const hosts = units.map((unit) => trace.hosts[unit.id]);
  const times = hosts.map((host) => slotTime(trace, host, span));
  const time = (part: SlotPart, i: number) => times[i]?.[part] ?? NaN;
  const wholes = hosts.map((_, i) => sum(slotParts, (part) => time(part, i)));
  const shares = (part: SlotPart) => wholes.map((whole, i) => time(part, i) / (whole || 1));
  legend.replaceChildren(...slotParts.map((part) => el("span", { class: "key" }, swatch(timeColors[part]),
    `${partNames[part]} `,
    el("b", {}, shareText(sum(hosts, (_, i) => time(part, i)), sum(wholes), times.some(Boolean))))));
  const idle = shares("idle");
  return {
    units, width, scale: shareScale,
    parts: slotParts.map((part) => ({ ...paint(part), values: shares(part) })),
    label: (share) => `${Math.round(100 * share)}%`,
    weight: (i) => -idle[i],
    tip: (i) => ({
      title: hosts[i].name,
      rows: [
        ...slotParts.map((part): Tip["rows"][0] => [partNames[part], timeAndShare(time(part, i), wholes[i])]),
        ["Slots", hosts[i].state === "missing" ? noTrace : count(hosts[i].slots)],
      ],
      notes: [
        ...gapNotes(trace, ranksOf(hosts[i]), span),
        ...units[i].ranks.length < hosts[i].ranks ? ["With its ranks that are filtered out"] : [],
      ],
    }),
  };
}

function byRank(
  { trace }: App, units: Unit[], span: Span, width: number, shown: readonly TimePart[], shares: HTMLElement[],
): Columns {
  const sums = timeParts.map((part) => series(trace, part, units, [span]));
  const traced = units.map((unit) => tracedRanks(trace, unit.ranks, span).length);
  const everything = sum(sums, (values) => sum(values));
  shares.forEach((share, i) => share.replaceChildren(shareText(sum(sums[i]), everything, sum(traced) > 0)));
  const time = (part: TimePart, i: number) => sums[timeParts.indexOf(part)][i] / traced[i];
  const stack = (i: number, of: readonly TimePart[]) => sum(of, (part) => time(part, i));
  return {
    units, width,
    scale: valueScale("seconds", [0, max(units, (_, i) => stack(i, shown)) ?? 0], false, 3),
    parts: shown.map((part) => ({ ...paint(part), values: units.map((_, i) => time(part, i)) })),
    weight: (i) => time("running", i),
    tip: (i) => ({
      title: fullName(trace, units[i]),
      rows: timeParts.map((part) => [measures[part].name, timeAndShare(time(part, i), stack(i, timeParts))]),
      notes: gapNotes(trace, units[i].ranks, span),
    }),
  };
}

export function timeView(app: App): View {
  const body = el("div", { class: "chart" });
  const reader = new Reader(body, "Time");
  const caption = hint();
  const choice = segmented("Time of", [["hosts", "Hosts"], ["ranks", "Ranks"]],
    (timeOf) => app.set({ timeOf }));
  const shares = timeParts.map(() => el("b"));
  const toggles = timeParts.map((part, i) => {
    const box = checkbox((on) => app.set({
      timeParts: timeParts.filter((other) => (other === part ? on : app.state.timeParts.includes(other))),
    }), `${partNames[part]} `, shares[i]);
    styled(box.element, { "--color": timeColors[part] });
    return box;
  });
  const hostLegend = el("div", { class: "legend" });
  const rankLegend = el("div", { class: "legend" }, ...toggles.map((box) => box.element));

  const draw = memo((
    of: State["timeOf"], units: Unit[], span: Span, parts: readonly TimePart[], width: number,
  ) => {
    const subject = of === "hosts" ? "Of each host's slots" : "Mean for a rank";
    caption.textContent = `${subject}, in ${spanName(app.trace, span)}`;
    hostLegend.hidden = of !== "hosts" || units.length === 0;
    rankLegend.hidden = of !== "ranks" || units.length === 0;
    if (units.length === 0) {
      reader.chart = null;
      body.replaceChildren(note("Every unit is filtered out."));
      return null;
    }
    const chart = columnChart(app, reader, of === "hosts"
      ? byHost(app, units, span, width, hostLegend)
      : byRank(app, units, span, width, parts, shares));
    body.replaceChildren(chart.element);
    return chart;
  });

  return {
    element: panel("time", "Time", [caption, choice.element], body, hostLegend, rankLegend),
    update() {
      const { state } = app;
      choice.show(state.timeOf);
      toggles.forEach((box, i) => box.show(state.timeParts.includes(timeParts[i])));
      const units = state.timeOf === "hosts" ? app.hosts : app.units;
      draw(state.timeOf, units, app.span, state.timeParts, body.clientWidth)
        ?.select(state.selected, state.hover);
    },
  };
}
