// Trend: time, messages and bytes of each unit, as three charts on one time axis.
import { scaleLinear } from "d3-scale";
import type { App, View } from "../app";
import { memo } from "../memo";
import type { Span } from "../model/frames";
import { type Measure, chartMeasures, measures } from "../model/measures";
import type { Level } from "../model/units";
import type { State } from "../state";
import { menu, segmented } from "../ui/controls";
import { el, hint, note, panel, svg } from "../ui/dom";
import { count, instant } from "../ui/format";
import { unitKeys } from "../ui/legend";
import { Reader } from "../ui/reader";
import { bottomAxis } from "../ui/scales";
import { type TimeAxis, axisMargin, trendChart } from "./trend_chart";

const chartNames = ["Time chart", "Messages chart", "Bytes chart"];

export function trendView(app: App): View {
  const { trace } = app;
  const ruler = el("div", { class: "chart ruler" });
  const legend = el("div", { class: "legend" });
  const axisSwitch = segmented("Time axis", [["supersteps", "Supersteps"], ["seconds", "Seconds"]],
    (axis) => app.set({ axis }));

  const drawAxis = memo((frames: Span[], by: State["axis"], outerWidth: number): TimeAxis => {
    const width = Math.max(1, outerWidth - axisMargin.left - axisMargin.right);
    const timed = by === "seconds";
    const start = (bin: number) => (timed ? trace.bins[bin].start : trace.bins[bin].firstStep - 0.5);
    const end = (bin: number) => (timed ? trace.bins[bin].end : trace.bins[bin].lastStep + 0.5);
    const from = start(frames[0][0]);
    const to = Math.max(end(frames[frames.length - 1][1]), from + 1e-6);
    const x = scaleLinear([from, to], [0, width]).clamp(true);
    const ticks = x.ticks(Math.max(2, width / 70)).filter((tick) => timed || Number.isInteger(tick));
    const format = (tick: number) => (timed ? instant(tick, ticks[1] - ticks[0] || 1e-3) : count(tick + 0));
    ruler.replaceChildren(svg("svg", { width: outerWidth, height: 22 },
      svg("g", { transform: `translate(${axisMargin.left} 2)` }, bottomAxis(x, ticks, format))));
    // Ranks pass a mark at different times, so a bin may begin before the one ahead of it has.
    let reached = 0;
    const edges = [...frames.map(([first]) => (reached = Math.max(reached, x(start(first))))), width];
    return { width, edges, ofSpan: ([first, last]) => [x(start(first)), x(end(last))] };
  });

  const rows = chartMeasures.map((choices, index) => {
    const name = chartNames[index];
    const holder = el("div");
    const reader = new Reader(holder, `Trend: ${name}`);
    const choice = menu(name, choices.map((measure) => [measure, measures[measure].name]), (measure) => {
      const chosen: [Measure, Measure, Measure] = [...app.state.measures];
      chosen[index] = measure;
      app.set({ measures: chosen });
    });
    const draw = memo((...[measure, axis]: [Measure, TimeAxis, ...unknown[]]) => {
      reader.chart = null;
      const chart = app.units.length > 0 ? trendChart(app, reader, measure, axis) : null;
      holder.replaceChildren(chart?.element ?? note("Every unit is filtered out."));
      return chart;
    });
    return { element: el("div", { class: "multiple" }, choice.element, holder), choice, draw };
  });
  const drawLegend = memo((level: Level) => legend.replaceChildren(...unitKeys(trace, level)));

  return {
    element: panel("trend", "Trend", [hint("Drag a box to select units"), axisSwitch.element],
      ...rows.map((row) => row.element), ruler, legend),
    update() {
      const { state } = app;
      axisSwitch.show(state.axis);
      drawLegend(state.level);
      const axis = drawAxis(app.frames, state.axis, ruler.clientWidth);
      rows.forEach(({ choice, draw }, i) => {
        const measure = state.measures[i];
        choice.show(measure);
        draw(measure, axis, app.units, state.log, measure in trace.work ? null : app.traffic)?.update();
      });
    },
  };
}
