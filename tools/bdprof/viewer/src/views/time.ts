// Time: a column for each unit, split into running and the three ways of waiting.
import { greatest, max, range, sum } from "d3-array";
import type { App, View } from "../app";
import { memo } from "../memo";
import { type Span, spanName } from "../model/frames";
import { type TimePart, measures, series } from "../model/measures";
import { type Unit, fullName, sameUnit, touches } from "../model/units";
import { timeColors } from "../ui/colors";
import { checkbox } from "../ui/controls";
import { characterWidth, el, fit, hint, note, panel, styled, svg } from "../ui/dom";
import { percent, seconds } from "../ui/format";
import { grid, valueScale } from "../ui/scales";
import { withTip } from "../ui/tooltip";

const partNames: Record<TimePart, string> = {
  running: "Running", diskWait: "Disk wait", slotWait: "Slot wait", blocked: "Blocked",
};
const allParts = Object.keys(partNames) as TimePart[];
const margin = { left: 52, top: 6, bottom: 21 };
const height = 123;
const narrowest = 2;

export function timeView(app: App): View {
  const { trace } = app;
  const body = el("div", { class: "chart" });
  const caption = hint();
  const toggles = allParts.map((part) => {
    const share = el("b");
    const box = checkbox((on) => app.set({
      timeParts: allParts.filter((other) => (other === part ? on : app.state.timeParts.includes(other))),
    }), `${partNames[part]} `, share);
    styled(box.element, { "--color": timeColors[part] });
    return { part, share, box };
  });

  const draw = memo((units: Unit[], span: Span, parts: readonly TimePart[], outerWidth: number) => {
    const sums = allParts.map((part) => series(trace, part, units, [span]));
    const everything = sum(sums, (values) => sum(values));
    toggles.forEach(({ share }, i) => share.replaceChildren(percent(sum(sums[i]), everything)));
    caption.textContent = `Mean for a rank, in ${spanName(trace, span)}`;
    if (units.length === 0) {
      body.replaceChildren(note("Every unit is filtered out."));
      return null;
    }

    const time = (part: TimePart, i: number) => sums[allParts.indexOf(part)][i] / units[i].ranks.length;
    const stack = (i: number, of: readonly TimePart[]) => sum(of, (part) => time(part, i));
    const scale = valueScale("seconds", [0, max(units, (_, i) => stack(i, parts)) ?? 0], false, 3);
    const y = (share: number) => height * (1 - share);
    const width = outerWidth - margin.left;
    const pitch = width / units.length;
    const merged = Math.ceil(narrowest / pitch);
    const stride = merged * pitch;
    const thickness = pitch < 4 ? stride : Math.min(64, pitch * 0.82);
    // A column that covers several units shows the one that ran longest, so that it is not lost among them.
    const shown = range(0, units.length, merged).map((first) =>
      greatest(range(first, Math.min(units.length, first + merged)), (i) => time("running", i)) ?? first);
    const bars = parts.map((part, level) => svg("path", {
      class: "bars",
      fill: timeColors[part],
      d: shown.map((i, column) => {
        const base = y(scale.share(stack(i, parts.slice(0, level))));
        const left = (column + 0.5) * stride - thickness / 2;
        return `M${left} ${base}v${-height * scale.share(time(part, i))}h${thickness}V${base}z`;
      }).join(""),
    }));
    const labelWidth = Math.min(72, (max(units, (unit) => unit.label.length) ?? 1) * characterWidth + 4);
    const every = 2 ** Math.max(0, Math.ceil(Math.log2(labelWidth / pitch)));
    const labels = range(0, units.length, every).map((i) => svg("text",
      { class: "middle", x: (i + 0.5) * pitch, y: height + 17 }, fit(units[i].label, every * pitch)));

    const axisName = svg("text", { class: "end", x: -10, y: height + 17 }, units[0].level);
    const veil = svg("path", { class: "veil" });
    const cursor = svg("path", { class: "cursor" });
    const surface = svg("rect", { class: "surface", width, height });
    let pointed = 0;
    withTip(surface, (x) => {
      pointed = shown[Math.max(0, Math.min(shown.length - 1, Math.floor(x / stride)))];
      app.hover(units[pointed]);
      const row = (part: TimePart): [string, string] => {
        const value = time(part, pointed);
        return [measures[part].name, `${seconds(value)} (${percent(value, stack(pointed, allParts))})`];
      };
      return { title: fullName(trace, units[pointed]), rows: allParts.map(row), hint: "Click to select" };
    }, () => app.hover(null));
    surface.addEventListener("click", () => app.pick(units[pointed]));
    body.replaceChildren(svg("svg", { width: outerWidth, height: height + margin.top + margin.bottom },
      svg("g", { transform: `translate(${margin.left} ${margin.top})` },
        grid(scale, width, y), ...bars, ...labels, axisName, veil, cursor, surface)));

    const columns = (test: (covered: Unit[]) => boolean) =>
      shown.map((_, column) => (test(units.slice(column * merged, (column + 1) * merged))
        ? `M${(column + 0.5) * stride - thickness / 2} 0h${thickness}v${height}h${-thickness}z`
        : "")).join("");
    return memo((selected: ReadonlySet<number>, hover: Unit | null) => {
      veil.setAttribute("d", columns((covered) =>
        selected.size > 0 && !covered.some((unit) => touches(unit, selected))));
      cursor.setAttribute("d", columns((covered) => covered.some((unit) => sameUnit(unit, hover))));
    });
  });

  const legend = el("div", { class: "legend" }, ...toggles.map(({ box }) => box.element));
  return {
    element: panel("time", "Time", [caption], body, legend),
    update() {
      const { timeParts, selected, hover } = app.state;
      for (const { part, box } of toggles) box.show(timeParts.includes(part));
      draw(app.units, app.span, timeParts, body.clientWidth)?.(selected, hover);
    },
  };
}
