// One of Trend's charts: a curve for each unit, with a box to select by.
import { bisectRight, leastIndex, maxIndex, median, range } from "d3-array";
import { type D3BrushEvent, brush } from "d3-brush";
import { select } from "d3-selection";
import { line } from "d3-shape";
import type { App } from "../app";
import { memo } from "../memo";
import { gapNotes, noTrace, partialRanks } from "../model/coverage";
import { type Box, heightAt, makeCurves, passesThrough } from "../model/curves";
import { type Span, spanName } from "../model/frames";
import { type Measure, measures, positiveExtent, series } from "../model/measures";
import { findHeavyUnit, findSpikes } from "../model/outliers";
import { type Unit, fullName, sameUnit, shortName, touches } from "../model/units";
import { css, faded, unitColor } from "../ui/colors";
import { characterWidth, el, styled, svg } from "../ui/dom";
import { brief, capital, exact } from "../ui/format";
import { paintCurves } from "../ui/paint_curves";
import type { Readable, Reader } from "../ui/reader";
import { grid, valueScale } from "../ui/scales";

/** The shared time axis, in pixels. Frame i reaches from edges[i] to edges[i + 1]. */
export interface TimeAxis {
  width: number;
  edges: number[];
  ofSpan: (span: Span) => [number, number];
}

export const axisMargin = { left: 58, right: 10 };
const height = 124;
const padding = { top: 14, bottom: 3 };
const mostLabels = 3;
const longestLabel = 18;
/** A box that moves no further than this, in pixels, was clicked and not dragged. */
const jitter = 2;

interface Label {
  text: string;
  half: number; // Of its width.
  x: number;
  y: number;
}

/** Leaves out a label that would touch an earlier one. */
function drawLabels(labels: Label[]): SVGElement[] {
  const touch = (a: Label, b: Label) => Math.abs(a.y - b.y) < 12 && Math.abs(a.x - b.x) < a.half + b.half + 4;
  return labels
    .filter((label, i) => !labels.slice(0, i).some((other) => touch(label, other)))
    .map(({ text, x, y }) => svg("text", { class: "middle strong halo", x, y }, text));
}

function hasMoved(from: Box | null, to: Box): boolean {
  const before = from?.flat();
  return !before || to.flat().some((edge, i) => Math.abs(edge - before[i]) > jitter);
}

export function trendChart(app: App, reader: Reader, measure: Measure, axis: TimeAxis) {
  const { trace, units, frames } = app;
  const { width, edges } = axis;
  const { name, dimension } = measures[measure];
  const values = series(trace, measure, units, frames, app.traffic);
  const [least, most] = positiveExtent(values);
  const cut = app.state.log ? null : findSpikes(values, frames.length);
  const ceiling = cut?.ceiling ?? most;
  const scale = valueScale(dimension, [least, ceiling], app.state.log, 3);
  const y = (share: number) => height - padding.bottom - share * (height - padding.top - padding.bottom);
  const heightOf = (value: number) =>
    (Number.isNaN(value) ? NaN : y(scale.share(Math.min(value, ceiling))));
  const middles = frames.map((_, i) => (edges[i] + edges[i + 1]) / 2);
  const curves = makeCurves(values, middles, width, heightOf);
  const frameAt = (x: number) => Math.max(0, Math.min(frames.length - 1, bisectRight(edges, x) - 1));

  const ranks = units.flatMap((unit) => unit.ranks);
  const comparable = range(units.length).filter((i) => !touches(units[i], partialRanks(trace)));
  const scope = measure in trace.work ? [] : app.trafficNotes;

  const band = svg("rect", { class: "band", height });
  const labels = svg("g");
  const hovered = svg("path", { class: "hovered" });
  const dot = svg("circle", { class: "dot", r: 3.5, visibility: "hidden" });
  const brushLayer = svg("g", { class: "brush" });
  const layer = (...children: SVGElement[]) => svg("svg", { width, height }, ...children);
  const picture = el("div");
  const none = app.state.hidden.size > 0 ? "None within the filter" : "None";
  const nothing = svg("text", { class: "middle", x: width / 2, y: height / 2 },
    most > 0 ? "" : values.every(Number.isNaN) ? capital(noTrace) : none);
  const element = styled(
    el("div", { class: "layers plot" },
      layer(band, grid(scale, width, y), nothing), picture, layer(hovered, dot, labels, brushLayer)),
    { "width": `${width}px`, "height": `${height}px`, "margin-left": `${axisMargin.left}px` });

  const valueAt = (unit: number, frame: number) => values[unit * frames.length + frame];
  const dotHeight = (unit: number, frame: number) => heightOf(valueAt(unit, frame) || 0);
  const figure = (value = NaN) => (Number.isNaN(value) ? noTrace : exact[dimension](value));
  const readable: Readable = {
    rows: units.length,
    columns: frames.length,
    visit(unit, frame) {
      app.hover(units[unit]);
      dot.setAttribute("transform", `translate(${middles[frame]} ${dotHeight(unit, frame)})`);
      dot.setAttribute("visibility", Number.isNaN(valueAt(unit, frame)) ? "hidden" : "visible");
      return {
        title: fullName(trace, units[unit]),
        rows: [
          ["Frame", capital(spanName(trace, frames[frame]))],
          [name, figure(valueAt(unit, frame))],
          [`Median ${units[0].level}`, figure(median(comparable, (i) => valueAt(i, frame)))],
        ],
        notes: [
          ...scope, ...gapNotes(trace, ranks, frames[frame]),
          ...comparable.length < units.length ? ["The median leaves out hosts with partial traces"] : [],
        ],
        hint: "Click to show this frame; drag a box to select",
      };
    },
    leave() {
      dot.setAttribute("visibility", "hidden");
      app.hover(null);
    },
    placeOf(unit, frame) {
      const { left, top } = element.getBoundingClientRect();
      return [left + middles[frame], top + dotHeight(unit, frame)];
    },
    pick: (_, frame) => app.set({ bin: frames[frame][0], sum: null, playing: false }),
  };
  reader.chart = readable;
  reader.follow(readable, element, (x, pointerY) => {
    const frame = frameAt(x);
    const distance = (i: number) =>
      Math.abs((heightAt(curves, i, x) || heightOf(valueAt(i, frame))) - pointerY);
    return [leastIndex(range(units.length), distance) ?? 0, frame];
  });

  // The box stays only as long as the selection that it made.
  let boxed: ReadonlySet<number> | null = null;
  let lastArea: Box | null = null;
  const box = brush().extent([[0, 0], [width, height]]).on("end", (event: D3BrushEvent<unknown>) => {
    const area = event.selection as Box | null;
    const isDrag = area && hasMoved(lastArea, area);
    lastArea = area;
    if (isDrag) {
      boxed = new Set(units.flatMap((unit, i) => (passesThrough(curves, i, area) ? unit.ranks : [])));
      app.set({ selected: boxed });
    } else if (event.sourceEvent) {
      reader.pick();
    }
  });
  select(brushLayer).call(box);

  const labelAt = (text: string, frame: number, value: number): Label => {
    const half = text.length * characterWidth / 2;
    return { text, half, x: Math.max(half, Math.min(width - half, middles[frame])), y: heightOf(value) - 5 };
  };
  const peakLabel = (unit: number) => {
    const own = values.subarray(unit * frames.length, (unit + 1) * frames.length);
    const frame = maxIndex(own, (value) => (value > ceiling ? 0 : value));
    return frame < 0 ? [] : [labelAt(shortName(units[unit], longestLabel), frame, own[frame])];
  };
  const spikeLabels = (cut?.spikes ?? []).map(({ value, frame }) =>
    labelAt(`↑ ${brief[dimension](value)}`, frame, ceiling));
  const heavy = findHeavyUnit(values, frames.length, comparable, ceiling);
  const paint = memo((selected: ReadonlySet<number>) => {
    if (boxed && selected !== boxed) box.clear(select(brushLayer));
    const pens = units.map((unit, curve) => ({ curve, color: unitColor(trace, unit) }));
    const front = pens.filter(({ curve }) => touches(units[curve], selected));
    const rest = pens.filter(({ curve }) => !touches(units[curve], selected));
    const back = front.length > 0 ? rest.map(({ curve }) => ({ curve, color: faded })) : rest;
    picture.replaceChildren(paintCurves(curves, back, front, width, height));
    const named = front.length === 0 && heavy !== null ? [heavy] : front.map((pen) => pen.curve);
    const few = named.length <= mostLabels && most > 0;
    labels.replaceChildren(...drawLabels([...spikeLabels, ...few ? named.flatMap(peakLabel) : []]));
  });
  const point = memo((hover: Unit | null) => {
    const curve = units.findIndex((unit) => sameUnit(unit, hover));
    const path = line<number>((x) => x, (_, i) => curves.ys[curve * curves.xs.length + i])
      .defined((_, i) => !Number.isNaN(curves.ys[curve * curves.xs.length + i]));
    hovered.setAttribute("d", curve < 0 ? "" : path(curves.xs) ?? "");
    if (curve >= 0) dot.setAttribute("fill", css(unitColor(trace, units[curve])));
  });
  const shade = memo((span: Span) => {
    const [left, right] = axis.ofSpan(span);
    band.setAttribute("x", String(left));
    band.setAttribute("width", String(right - left < width - 0.5 ? Math.max(1.5, right - left) : 0));
  });

  return {
    element,
    update() {
      paint(app.state.selected);
      point(app.state.hover);
      shade(app.span);
    },
  };
}
