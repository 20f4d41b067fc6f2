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
import { type Unit, fullName, sameUnit, touches } from "../model/units";
import { css, faded, unitColor } from "../ui/colors";
import { el, fit, styled, svg } from "../ui/dom";
import { capital, exact } from "../ui/format";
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

export function trendChart(app: App, measure: Measure, axis: TimeAxis) {
  const { trace, units, frames } = app;
  const { width, edges } = axis;
  const { name, dimension } = measures[measure];
  const values = series(trace, measure, units, frames, app.traffic);
  const extent = positiveExtent(values);
  const scale = valueScale(dimension, extent, app.state.log, 3);
  const y = (share: number) => height - padding.bottom - share * (height - padding.top - padding.bottom);
  const middles = frames.map((_, i) => (edges[i] + edges[i + 1]) / 2);
  const curves = makeCurves(values, middles, width, (value) => y(scale.share(value)));
  const frameAt = (x: number) => Math.max(0, Math.min(frames.length - 1, bisectRight(edges, x) - 1));

  const band = svg("rect", { class: "band", height });
  const labels = svg("g");
  const hovered = svg("path", { class: "hovered" });
  const dot = svg("circle", { class: "dot", r: 3.5, visibility: "hidden" });
  const brushLayer = svg("g", { class: "brush" });
  const layer = (...children: SVGElement[]) => svg("svg", { width, height }, ...children);
  const picture = el("div");
  const nothing = svg("text", { class: "middle", x: width / 2, y: height / 2 }, extent[1] > 0 ? "" : "None");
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
    dot.setAttribute("transform", `translate(${middles[pointed]} ${y(scale.share(value(nearest)))})`);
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

  const peakLabel = (unit: number, place: number) => {
    const frame = maxIndex(values.subarray(unit * frames.length, (unit + 1) * frames.length));
    const text = fit(units[unit].name, 120);
    const x = Math.max(text.length * 3.6, Math.min(width - text.length * 3.6, middles[frame]));
    const top = y(scale.share(values[unit * frames.length + frame])) - 5;
    return { text, x, top, place };
  };
  const paint = memo((selected: ReadonlySet<number>) => {
    if (boxed && selected !== boxed) box.clear(select(brushLayer));
    const pens = units.map((unit, curve) => ({ curve, color: unitColor(trace, unit) }));
    const front = pens.filter(({ curve }) => touches(units[curve], selected));
    const rest = pens.filter(({ curve }) => !touches(units[curve], selected));
    const back = front.length > 0 ? rest.map(({ curve }) => ({ curve, color: faded })) : rest;
    picture.replaceChildren(paintCurves(curves, back, front, width, height));
    const few = front.length <= mostLabels && extent[1] > 0;
    const named = few ? front.map((pen, i) => peakLabel(pen.curve, i)) : [];
    const clear = named.filter((label) => !named.slice(0, label.place).some((other) =>
      Math.abs(other.top - label.top) < 12 && Math.abs(other.x - label.x) < 7 * label.text.length));
    labels.replaceChildren(...clear.map(({ text, x, top }) =>
      svg("text", { class: "middle strong halo", x, y: top }, text)));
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
