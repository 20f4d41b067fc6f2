// The controls that all views share: aggregation, the kind of traffic, and the selection.
import { range } from "d3-array";
import type { App, View } from "../app";
import { memo } from "../memo";
import { type Span, binOfStep, frameSizes, stepsIn } from "../model/frames";
import { formatRanks, parseRanks, ranksText } from "../model/rank_list";
import { kinds, kindsIn } from "../model/traffic";
import { levelsOf } from "../model/units";
import { button, checkbox, enable, menu, slider } from "../ui/controls";
import { type Child, el } from "../ui/dom";
import { plural } from "../ui/format";

const field = (name: string, ...content: Child[]) =>
  el("div", { class: "field" }, el("span", { class: "name" }, name), ...content);

function selectionView(app: App): View {
  const { ranks } = app.trace;
  const input = el("input", { "type": "text", "aria-label": "Selected ranks", "placeholder": "as 0-3, 7" });
  const typed = () => parseRanks(input.value, ranks);
  const keep = button("Keep only these", () => {
    const kept = typed();
    app.set({ hidden: new Set(range(ranks).filter((rank) => !kept?.has(rank))), selected: new Set() });
  });
  const clear = button("Clear", () => app.set({ selected: new Set() }));
  const restore = button("", () => app.set({ hidden: new Set() }), { class: "notice" });
  const enableButtons = () => {
    enable(keep, (typed()?.size ?? 0) > 0);
    enable(clear, input.value !== "" || app.state.selected.size > 0);
  };
  input.addEventListener("input", () => {
    input.setCustomValidity("");
    enableButtons();
  });
  input.addEventListener("change", () => {
    const selected = typed();
    if (selected) {
      app.set({ selected });
    } else {
      input.setCustomValidity(`Give ranks from 0 to ${ranks - 1}, such as 0-3, 7`);
      input.reportValidity();
    }
  });
  const show = memo((selected: ReadonlySet<number>, hidden: ReadonlySet<number>) => {
    input.value = formatRanks(selected);
    input.setCustomValidity("");
    enableButtons();
    enable(restore, hidden.size > 0);
    restore.textContent = hidden.size > 0 ? `Restore ${hidden.size}` : "Restore";
    restore.title = `Filtered out: ${hidden.size > 0 ? ranksText(hidden) : "nothing"}`;
  });
  return {
    element: field("Select", input, keep, clear, restore),
    update: () => show(app.state.selected, app.state.hidden),
  };
}

function windowView(app: App): View {
  const { bins } = app.trace;
  const [first, last] = ["First superstep", "Last superstep"].map((name, end) => {
    const input = el("input", {
      "type": "number", "aria-label": name, "min": bins[0].firstStep, "max": bins[bins.length - 1].lastStep,
    });
    input.addEventListener("change", () => {
      const [from, to] = app.state.window;
      const bin = input.value === "" ? end * (bins.length - 1) : binOfStep(app.trace, input.valueAsNumber);
      const window: Span = end === 0 ? [bin, Math.max(bin, to)] : [Math.min(bin, from), bin];
      app.set({ window, sum: app.state.sum && window });
    });
    return input;
  });
  const show = memo(([from, to]: Span) => {
    first.valueAsNumber = bins[from].firstStep;
    last.valueAsNumber = bins[to].lastStep;
  });
  return { element: field("Supersteps", first, "to", last), update: () => show(app.state.window) };
}

export function toolbarView(app: App, tabList: HTMLElement): View {
  const { trace } = app;
  const levels = levelsOf(trace);
  const sizes = frameSizes(trace.bins.length);
  const level = slider("Merge ranks", (stop) => app.set({ level: levels[stop], hover: null }));
  const size = slider("Group supersteps", (stop) => app.set({ binsPerFrame: sizes[stop] }));
  const levelText = el("output", { id: "units" });
  const sizeText = el("output", { id: "frame-size" });
  const kind = menu("Traffic", kindsIn(trace).map((name) => [name, kinds[name].name]),
    (value) => app.set({ kind: value }));
  const log = checkbox((on) => app.set({ log: on }), "Log scale");
  const selection = selectionView(app);
  const window = windowView(app);

  const units = field("Units", level.element, levelText);
  const ofOverview = [
    field("Frames", size.element, sizeText), window.element, field("Traffic", kind.element),
  ];
  const settings = el("div", { class: "row settings" }, units, ...ofOverview, log.element);
  return {
    element: el("div", { id: "toolbar" }, el("div", { class: "row" }, tabList, selection.element), settings),
    update() {
      const { state } = app;
      levelText.value = plural(app.units.length, state.level);
      level.show(levels.indexOf(state.level), levels.length, levelText.value);
      sizeText.value = plural(stepsIn(trace, app.frames[0]), "superstep");
      size.show(sizes.indexOf(state.binsPerFrame), sizes.length, sizeText.value);
      kind.show(state.kind);
      log.show(state.log);
      selection.update();
      window.update();
      for (const element of ofOverview) element.hidden = state.tab !== "overview";
      units.hidden = state.tab === "hosts";
      settings.hidden = !["overview", "paths", "hosts"].includes(state.tab);
    },
  };
}
