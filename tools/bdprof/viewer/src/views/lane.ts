// One host in Turns: a row for each rank, over the host's disk traffic, memory and run queue.
import { max, range } from "d3-array";
import { type D3BrushEvent, brushX } from "d3-brush";
import { select } from "d3-selection";
import { area, curveStepAfter } from "d3-shape";
import type { App } from "../app";
import { noTrace } from "../model/coverage";
import { spanName } from "../model/frames";
import { type HostColumns, type Interval, busyShare, knownUntil, turnAt } from "../model/timeline";
import type { Unit } from "../model/units";
import { faded, hostColors, running } from "../ui/colors";
import { canvas, el, svg } from "../ui/dom";
import { bytes, capital, count, exactBytes, instant, seconds } from "../ui/format";
import type { Readable, Reader } from "../ui/reader";
import { type Tip, cornerOf, withTip } from "../ui/tooltip";

export interface Lane {
  host: Unit;
  view: Interval;
  width: number; // Of the time axis.
  columns: HostColumns;
  tops: Record<"disk" | "memory" | "runQueue", number>; // The same for all hosts.
  marks: number[]; // Where supersteps end, in pixels.
}

export const laneMargin = { left: 84, right: 84 };
const strips = { disk: 60, memory: 32, runQueue: 24 };
const gap = 9;
/** The keyboard crosses the view in this many steps. */
const keyboardSteps = 50;

const rowHeight = (ranks: number) => Math.max(1, Math.min(16, Math.floor(288 / ranks)));

export function laneHeight(ranks: number): number {
  return ranks * rowHeight(ranks) + strips.disk + strips.memory + strips.runQueue + 3 * gap + 2;
}

function turnsPicture(app: App, { host: { ranks }, view, width }: Lane): HTMLCanvasElement {
  const { selected } = app.state;
  const { element, context } = canvas(width, ranks.length * rowHeight(ranks.length), laneMargin.left);
  element.height = ranks.length;
  const image = context.createImageData(element.width, ranks.length);
  ranks.forEach((rank, row) => {
    const color = selected.size === 0 || selected.has(rank) ? running : faded;
    busyShare(app.trace, rank, view, element.width).forEach((share, x) => {
      if (share <= 0) return;
      const at = 4 * (row * element.width + x);
      for (let channel = 0; channel < 3; channel++) image.data[at + channel] = color[channel];
      image.data[at + 3] = 255 * (0.35 + 0.65 * share);
    });
  });
  context.putImageData(image, 0, 0);
  return element;
}

function stripCharts({ columns, tops, width }: Lane, top: number, budget: number): SVGElement[] {
  /** Rises from `base` by `reach` pixels at `most`; a negative reach hangs down. */
  const shape = (name: keyof HostColumns, base: number, reach: number, most: number) => svg("path", {
    class: `strip ${name}`,
    fill: hostColors[name],
    d: area<number>((_, x) => x, base, (value) => base - (most > 0 ? reach * value / most : 0))
      .curve(curveStepAfter)([...columns[name], 0]) ?? "",
  });
  const left = (y: number, text: string) => svg("text", { class: "end", x: -8, y, dy: "0.35em" }, text);
  const right = (y: number, text: string) => svg("text", { x: width + 6, y, dy: "0.7em" }, text);
  const rule = (y: number, name = "baseline") => svg("line", { class: name, x2: width, y1: y, y2: y });

  const half = strips.disk / 2;
  const disk = top + gap + half;
  const memory = disk + half + gap + strips.memory;
  const queue = memory + gap + strips.runQueue;
  const budgetAt = memory - strips.memory * budget / tops.memory;
  return [
    shape("read", disk, half, tops.disk), shape("written", disk, -half, tops.disk), rule(disk),
    left(disk - half / 2, "Disk read"), left(disk + half / 2, "Disk written"),
    right(disk - half, tops.disk > 0 ? `${bytes(tops.disk)}/s` : "none"),
    shape("memory", memory, strips.memory, tops.memory), rule(memory),
    ...budget > 0 ? [rule(budgetAt, "budget")] : [],
    left(memory - strips.memory / 2, "Memory"), right(memory - strips.memory, bytes(tops.memory)),
    shape("runQueue", queue, strips.runQueue, tops.runQueue), rule(queue),
    left(queue - strips.runQueue / 2, "Run queue"), right(queue - strips.runQueue, count(tops.runQueue)),
  ];
}

/** A `row` past the ranks stands for the strips. A turn counts if it is within `slack` pixels. */
function tipAt({ trace }: App, lane: Lane, x: number, row: number, slack: number): Tip {
  const { host, view, width, columns } = lane;
  const perPixel = (view[1] - view[0]) / width;
  const time = view[0] + x * perPixel;
  const bin = trace.bins.findIndex(({ end }) => time <= end);
  const when: Tip["rows"] = [["At", instant(time, perPixel)]];
  if (bin >= 0) when.push(["In", capital(spanName(trace, [bin, bin]))]);
  const hint = "Drag to zoom in";

  const rank = host.ranks.at(row);
  const subject = rank === undefined ? host.name : `rank ${rank}`;
  const lacking = (reason: string) => ({ title: `${subject}, ${reason}`, rows: when, hint });
  if (time - slack * perPixel > knownUntil(trace, host.id, rank)) return lacking(noTrace);
  if (time - slack * perPixel > trace.hosts[host.id].until) return lacking("ended");
  if (rank === undefined) {
    const column = Math.max(0, Math.min(width - 1, Math.floor(x)));
    const rows: Tip["rows"] = [
      ["Read in a second", exactBytes(Math.round(columns.read[column]))],
      ["Written in a second", exactBytes(Math.round(columns.written[column]))],
      ["Memory", exactBytes(columns.memory[column])], ["Run queue", count(columns.runQueue[column])],
    ];
    return { title: subject, rows: [...when, ...rows], hint };
  }
  const turn = turnAt(trace, rank, time, slack * perPixel);
  if (turn === null) return lacking("not running");
  const { start, end, busy } = trace.turns;
  const rows: Tip["rows"] = [
    ["Turns", count(trace.turns.count[turn])], ["Ran for", seconds(busy[turn])],
    ["Between", `${instant(start[turn], perPixel)} and ${instant(end[turn], perPixel)}`],
  ];
  return { title: subject, rows: [...when, ...rows], hint };
}

/** Covers what is not known of a host whose trace stops short. */
function untracedPart({ trace }: App, { host, view, width }: Lane): SVGElement[] {
  const { ranks } = host;
  const row = rowHeight(ranks.length);
  const height = laneHeight(ranks.length);
  const starts = [...ranks, undefined].map((rank) =>
    Math.max(0, Math.min(width, width * (knownUntil(trace, host.id, rank) - view[0]) / (view[1] - view[0]))));
  const d = starts.map((x, i) =>
    `M${x} ${i * row}H${width}V${i < ranks.length ? (i + 1) * row : height}H${x}z`);
  const left = starts[ranks.length];
  const label = { class: "middle", x: (left + width) / 2, y: (ranks.length * row + height) / 2 };
  return [
    svg("path", { class: "untraced", d: d.join("") }), svg("text", label, width - left > 70 ? noTrace : ""),
  ];
}

export function drawLane(app: App, reader: Reader, lane: Lane): HTMLElement {
  const { host, view, width } = lane;
  const { ranks } = host;
  const row = rowHeight(ranks.length);
  const rows = ranks.length * row;
  const height = laneHeight(ranks.length);
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(12 / row)));
  const labels = range(0, ranks.length, every).map((i) =>
    svg("text", { class: "end", x: -8, y: (i + 0.5) * row, dy: "0.35em" }, `rank ${ranks[i]}`));
  const rules = row < 5 ? [] : range(1, ranks.length).map((i) => `M0 ${i * row}h${width}`);

  const time = (x: number) => view[0] + (view[1] - view[0]) * x / width;

  const surface = svg("g", { class: "brush" });
  const zoom = brushX().extent([[0, 0], [width, height]]).on("end", (event: D3BrushEvent<unknown>) => {
    const range = event.selection as [number, number] | null;
    if (!range) return;
    app.set({ zoom: [time(range[0]), time(range[1])] });
  });
  select(surface).call(zoom);
  withTip(surface, (x, y) => tipAt(app, lane, x, Math.floor(Math.max(0, y) / row), 1.5));

  const step = width / keyboardSteps;
  const cursor = svg("rect", { class: "cursor", width: step, visibility: "hidden" });
  const readable: Readable = {
    rows: ranks.length + 1,
    columns: keyboardSteps,
    visit(line, column) {
      cursor.setAttribute("transform", `translate(${column * step} ${line * row})`);
      cursor.setAttribute("height", String(line < ranks.length ? row : height - rows));
      cursor.setAttribute("visibility", "visible");
      return { ...tipAt(app, lane, (column + 0.5) * step, line, step / 2), hint: "Enter zooms in" };
    },
    leave: () => cursor.setAttribute("visibility", "hidden"),
    placeOf: () => cornerOf(cursor),
    pick(_, column) {
      const at = time((column + 0.5) * step);
      app.set({ zoom: [(view[0] + at) / 2, (at + view[1]) / 2] });
    },
  };
  reader.chart = readable;

  const layer = (...children: SVGElement[]) =>
    svg("svg", { width: width + laneMargin.left + laneMargin.right, height },
      svg("g", { transform: `translate(${laneMargin.left} 0)` }, ...children));
  return el("div", { class: "layers" },
    layer(svg("rect", { class: "idle", width, height: rows })),
    turnsPicture(app, lane),
    layer(
      svg("path", { class: "rules", d: rules.join("") }), ...labels,
      ...stripCharts(lane, rows, app.trace.hosts[host.id].budget), ...untracedPart(app, lane),
      svg("path", { class: "steps", d: lane.marks.map((x) => `M${x} 0v${height}`).join("") }),
      cursor, surface));
}

/** The scales that all lanes share, so that hosts can be compared. */
export function laneTops(all: HostColumns[], budgets: number[]): Lane["tops"] {
  const top = (name: keyof HostColumns) => max(all, (columns) => max(columns[name])) ?? 0;
  return {
    disk: Math.max(top("read"), top("written")),
    memory: Math.max(top("memory"), max(budgets) ?? 0),
    runQueue: top("runQueue"),
  };
}
