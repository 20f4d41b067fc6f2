// One of Trend's charts: a curve for each unit, with a box to select by.
import { bisectRight, leastIndex, maxIndex, median, range } from "d3-array";
import { type D3BrushEvent, brush } from "d3-brush";
import { select } from "d3-selection";
import { line } from "d3-shape";
import type { App } from "../app";
import { memo } from "../memo";
import { type Box, heightAt, makeCurves, passesThrough } from "../model/curves";
import { type Span, spanName } from "../model/frames";
import { type Measure, measures, positiveExtent, series } from "../model/measures";
import { findHeavyUnit, findSpikes } from "../model/outliers";
import { type Unit, fullName, sameUnit, touches } from "../model/units";
import { css, faded, unitColor } from "../ui/colors";
import { characterWidth, el, fit, styled, svg } from "../ui/dom";
import { brief, capital, exact } from "../ui/format";
import { paintCurves } from "../ui/paint_curves";
import { grid, valueScale } from "../ui/scales";
import { withTip } from "../ui/tooltip";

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

export function trendChart(app: App, measure: Measure, axis: TimeAxis) {
  const { trace, units, frames } = app;
  const { width, edges } = axis;
  const { name, dimension } = measures[measure];
  const values = series(trace, measure, units, frames, app.traffic);
  const [least, most] = positiveExtent(values);
  const cut = app.state.log ? null : findSpikes(values, frames.length);
  const ceiling = cut?.ceiling ?? most;
  const scale = valueScale(dimension, [least, ceiling], app.state.log, 3);
  const y = (share: number) => height - padding.bottom - share * (height - padding.top - padding.bottom);
  const heightOf = (value: number) => y(scale.share(Math.min(value, ceiling)));
  const middles = frames.map((_, i) => (edges[i] + edges[i + 1]) / 2);
  const curves = makeCurves(values, middles, width, heightOf);
  const frameAt = (x: number) => Math.max(0, Math.min(frames.length - 1, bisectRight(edges, x) - 1));

  const band = svg("rect", { class: "band", height });
  const labels = svg("g");
  const hovered = svg("path", { class: "hovered" });
  const dot = svg("circle", { class: "dot", r: 3.5, visibility: "hidden" });
  const brushLayer = svg("g", { class: "brush" });
  const layer = (...children: SVGElement[]) => svg("svg", { width, height }, ...children);
  const picture = el("div");
  const nothing = svg("text", { class: "middle", x: width / 2, y: height / 2 }, most > 0 ? "" : "None");
  const element = styled(
    el("div", { "class": "layers plot", "role": "img", "aria-label": `${name}, for each unit and frame` },
      layer(band, grid(scale, width, y), nothing), picture, layer(hovered, dot, labels, brushLayer)),
    { "width": `${width}px`, "height": `${height}px`, "margin-left": `${axisMargin.left}px` });

  let pointed = 0;
  withTip(element, (x, pointerY) => {
    pointed = frameAt(x);
    const nearest = leastIndex(range(units.length), (i) => Math.abs(heightAt(curves, i, x) - pointerY)) ?? 0;
    const value = (unit: number) => values[unit * frames.length + pointed];
    app.hover(units[nearest]);
    dot.setAttribute("transform", `translate(${middles[pointed]} ${heightOf(value(nearest))})`);
    dot.setAttribute("visibility", "visible");
    return {
      title: fullName(trace, units[nearest]),
      rows: [
        ["Frame", capital(spanName(trace, frames[pointed]))],
        [name, exact[dimension](value(nearest))],
        [`Median ${units[0].level}`, exact[dimension](median(range(units.length), value) ?? 0)],
      ],
      hint: "Click to show this frame; drag a box to select",
    };
  }, () => {
    dot.setAttribute("visibility", "hidden");
    app.hover(null);
  });

  // The box stays only as long as the selection that it made.
  let boxed: ReadonlySet<number> | null = null;
  const box = brush().extent([[0, 0], [width, height]]).on("end", (event: D3BrushEvent<unknown>) => {
    if (!event.sourceEvent) return;
    const area = event.selection as Box | null;
    if (area) {
      boxed = new Set(units.flatMap((unit, i) => (passesThrough(curves, i, area) ? unit.ranks : [])));
      app.set({ selected: boxed });
    } else {
      app.set({ bin: frames[pointed][0], sum: null, playing: false });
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
    return labelAt(fit(units[unit].name, 120), frame, own[frame]);
  };
  const spikeLabels = (cut?.spikes ?? []).map(({ value, frame }) =>
    labelAt(`↑ ${brief[dimension](value)}`, frame, ceiling));
  const heavy = findHeavyUnit(values, frames.length, ceiling);
  const paint = memo((selected: ReadonlySet<number>) => {
    if (boxed && selected !== boxed) box.clear(select(brushLayer));
    const pens = units.map((unit, curve) => ({ curve, color: unitColor(trace, unit) }));
    const front = pens.filter(({ curve }) => touches(units[curve], selected));
    const rest = pens.filter(({ curve }) => !touches(units[curve], selected));
    const back = front.length > 0 ? rest.map(({ curve }) => ({ curve, color: faded })) : rest;
    picture.replaceChildren(paintCurves(curves, back, front, width, height));
    const named = front.length === 0 && heavy !== null ? [heavy] : front.map((pen) => pen.curve);
    const few = named.length <= mostLabels && most > 0;
    labels.replaceChildren(...drawLabels([...spikeLabels, ...few ? named.map(peakLabel) : []]));
  });
  const point = memo((hover: Unit | null) => {
    const curve = units.findIndex((unit) => sameUnit(unit, hover));
    const path = line<number>((x) => x, (_, i) => curves.ys[curve * curves.xs.length + i]);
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
