// Turns: each host's timeline, on one axis that zooms. Only the lanes on the screen are drawn.
import { scaleLinear } from "d3-scale";
import type { App, View } from "../app";
import { memo } from "../memo";
import { type Interval, hostColumns } from "../model/timeline";
import { ranksText } from "../model/rank_list";
import type { Unit } from "../model/units";
import { css, hostColors, running } from "../ui/colors";
import { button, enable } from "../ui/controls";
import { el, note, panel, remarks, styled, svg } from "../ui/dom";
import { bytes, instant, plural } from "../ui/format";
import { key } from "../ui/legend";
import { Reader } from "../ui/reader";
import { bottomAxis } from "../ui/scales";
import { stateBadge } from "./hosts";
import { drawLane, laneHeight, laneMargin, laneTops } from "./lane";

const shortestView = 1e-6;
/** Ends of supersteps are marked if they are, on average, this many pixels apart. */
const leastMarkSpacing = 12;

export function turnsView(app: App): View {
  const { trace } = app;
  const whole: Interval = [0, Math.max(trace.seconds, shortestView)];
  const ruler = el("div", { class: "chart ruler" });
  const lanes = el("div");
  const shown = el("output", { class: "hint clip" });

  const viewOf = memo((zoom: Interval | null): Interval => {
    if (!zoom) return whole;
    const length = Math.min(whole[1], Math.max(shortestView, zoom[1] - zoom[0]));
    const start = Math.max(0, Math.min(whole[1] - length, zoom[0]));
    return length < whole[1] ? [start, start + length] : whole;
  });
  /** Moves the two ends by parts of the view's length. */
  const move = (text: string, left: number, right: number) => button(text, () => {
    const [start, end] = viewOf(app.state.zoom);
    app.set({ zoom: [start + left * (end - start), end + right * (end - start)] });
  });
  const zoomIn = move("Zoom in", 0.25, -0.25);
  const whenZoomed = [move("Zoom out", -0.5, 0.5), move("Earlier", -0.5, -0.5), move("Later", 0.5, 0.5),
    button("Whole run", () => app.set({ zoom: null }))];

  const painters = new WeakMap<Element, () => void>();
  const watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) painters.get(target)?.();
  }, { rootMargin: "300px" });

  const layOut = memo((hosts: Unit[]) => {
    const holders = hosts.map((unit) => {
      if (trace.hosts[unit.id].state === "missing") return null;
      const holder = styled(el("div"), { height: `${laneHeight(unit.ranks.length)}px` });
      return { holder, reader: new Reader(holder, `Turns on ${unit.name}`) };
    });
    lanes.replaceChildren(...hosts.map((unit, i) => {
      const host = trace.hosts[unit.id];
      const facts = [plural(host.ranks, "rank")];
      if (host.budget > 0) facts.push(plural(host.slots, "slot"), `budget ${bytes(host.budget)}`);
      return el("article", { id: `lane-${unit.id}`, class: "lane" },
        el("h3", {}, el("span", { class: "clip" }, host.name), stateBadge(host),
          el("small", {}, facts.join(" · "))),
        holders[i]?.holder ?? note("This host left no trace."));
    }));
    const { hidden } = app.state;
    if (hosts.length === 0) lanes.append(note("Every unit is filtered out."));
    else if (hidden.size > 0) lanes.prepend(remarks([`Filtered out: ${ranksText(hidden)}`]));
    return holders;
  });

  const draw = memo((...[hosts, view, outerWidth]: [Unit[], Interval, number, selected: unknown]) => {
    const width = Math.max(1, outerWidth - laneMargin.left - laneMargin.right);
    const x = scaleLinear(view, [0, width]);
    const ticks = x.ticks(Math.max(2, width / 100));
    const precision = (view[1] - view[0]) / 100;
    shown.value = `${instant(view[0], precision)} to ${instant(view[1], precision)}; drag to zoom in`;
    ruler.replaceChildren(svg("svg", { width: outerWidth, height: 22 },
      svg("g", { transform: `translate(${laneMargin.left} 2)` },
        bottomAxis(x, ticks, (tick) => instant(tick, ticks[1] - ticks[0] || precision)))));
    const ends = trace.bins.map((bin) => x(bin.end)).filter((at) => at > 0 && at < width);
    const marks = ends.length * leastMarkSpacing <= width ? ends : [];
    const columns = hosts.map((host) => hostColumns(trace, host.id, view, width));
    const tops = laneTops(columns, hosts.map((host) => trace.hosts[host.id].budget));

    watcher.disconnect();
    const onScreen = layOut(hosts).flatMap((lane, i) => {
      if (!lane) return [];
      const { holder, reader } = lane;
      painters.set(holder, () => {
        watcher.unobserve(holder);
        holder.replaceChildren(
          drawLane(app, reader, { host: hosts[i], view, width, columns: columns[i], tops, marks }));
      });
      watcher.observe(holder);
      const { top, bottom } = holder.getBoundingClientRect();
      return bottom > 0 && top < window.innerHeight ? [holder] : [];
    });
    for (const holder of onScreen) painters.get(holder)?.();
  });

  const legend = el("div", { class: "legend" },
    key(css(running), "Running; paler for part of the time"), key(hostColors.read, "Disk read"),
    key(hostColors.written, "Disk written"), key(hostColors.memory, "Memory"),
    key("#1b2430", "Budget", "dashed"),
    key(hostColors.runQueue, "Ranks waiting for a slot"), key("#8793a3", "End of a superstep", "upright"));
  return {
    element: panel("turns", "Turns", [shown, zoomIn, ...whenZoomed, ruler], legend, lanes),
    update() {
      const { zoom, selected } = app.state;
      const view = viewOf(zoom);
      for (const control of whenZoomed) enable(control, view !== whole);
      draw(app.hosts, view, ruler.clientWidth, selected);
    },
  };
}
