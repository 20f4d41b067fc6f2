// Call paths: the list of paths, and for one of them how its time is spread over origins and targets.
import { group, max, range, sum } from "d3-array";
import type { App, View } from "../app";
import { memo } from "../memo";
import { gapNotes, noTrace } from "../model/coverage";
import { wholeRun } from "../model/frames";
import { type End, type Point, mayBeUnseen, meanSeconds, merged, points } from "../model/path_stats";
import { ranksText } from "../model/rank_list";
import { type Unit, groupOfRank, inBlocks } from "../model/units";
import type { Path, PathPair } from "../payload";
import { unitColor } from "../ui/colors";
import { button, enable, listItem } from "../ui/controls";
import { el, hint, note, panel, remarks } from "../ui/dom";
import { count, plural, seconds } from "../ui/format";
import { heatmap } from "../ui/heatmap";
import { Reader } from "../ui/reader";
import type { Tip } from "../ui/tooltip";
import { endTable } from "./path_ends";

const allPoints = Object.keys(points) as Point[];
const mostInMatrix = 1024;

function chain(names: string[]): HTMLElement {
  const shown = names.length > 0 ? names : ["(no name)"];
  return el("span", { class: "chain" }, ...shown.map((name) => el("code", {}, name)));
}

function pathList(app: App): HTMLElement[] {
  const { paths } = app.trace;
  const times = paths.map(({ pairs }) =>
    sum(pairs, (pair) => max(allPoints, (point) => pair[point].seconds)));
  const longest = max(times) ?? 0;
  return paths.map(({ names, pairs }, path) => {
    const messages = sum(pairs, (pair) => Math.max(pair.send.count, pair.receive.count));
    return listItem(chain(names), `${seconds(times[path])} · ${plural(messages, "message")}`,
      times[path] / longest, () => app.set({ path }));
  });
}

/** Why none of the pairs that are shown reached a point. */
function absence(app: App, path: Path, shown: PathPair[], point: Point): string {
  if (merged(path.pairs, point).count > 0) return "filtered out";
  return mayBeUnseen(app.trace, shown, point) ? noTrace : "never";
}

function pairMap(app: App, reader: Reader, path: Path, pairs: PathPair[], point: Point, width: number) {
  const all = app.units;
  const side = (end: End) => {
    const ranks = new Set(pairs.map((pair) => pair[end]));
    const units = inBlocks(all.filter((unit) => unit.ranks.some((rank) => ranks.has(rank))), mostInMatrix);
    return { units, of: groupOfRank(app.trace, units) };
  };
  const [targets, origins] = [side("target"), side("origin")];
  const cell = (row: number, column: number) => row * origins.units.length + column;
  const cells = group(pairs, (pair) => cell(targets.of[pair.target], origins.of[pair.origin]));
  const values = new Float64Array(cell(targets.units.length, 0));
  for (const [at, own] of cells) values[at] = merged(own, point).seconds;
  const isUntraced = (row: number, column: number) =>
    mayBeUnseen(app.trace, cells.get(cell(row, column)) ?? [], point);
  return heatmap(reader, {
    title: `Total time ${points[point].time}`,
    rows: targets.units, columns: origins.units, rowTitle: "Target", columnTitle: "Origin",
    values, dimension: "seconds", log: app.state.log, isUntraced,
    width, height: 82 + Math.max(44, Math.min(320, 22 * targets.units.length)),
    color: (unit) => unitColor(app.trace, unit),
    onPick: (target, origin) => app.pick(origin, target),
    tip(row, column) {
      const own = merged(cells.get(cell(row, column)) ?? [], point);
      const title = `${origins.units[column].name} → ${targets.units[row].name}`;
      if (own.count === 0 && isUntraced(row, column)) return { title, rows: [["Count", noTrace]] };
      if (own.count === 0 && path.pairsLeftOut > 0) return { title, rows: [["Count", "none, or left out"]] };
      const rows: Tip["rows"] = [
        ["Count", count(own.count)], ["Total time", seconds(own.seconds)],
        ["Mean time", seconds(meanSeconds(own))], ["Longest", seconds(own.maxSeconds)],
      ];
      return { title, rows };
    },
  });
}

export function pathsView(app: App): View {
  const { paths } = app.trace;
  if (paths.length === 0) {
    const element = panel("paths", "Call paths", [], note("This trace has no call paths."));
    return { element, update: () => undefined };
  }

  const items = pathList(app);
  const title = el("div", { class: "path-title" });
  const stages = allPoints.map((point) =>
    ({ point, element: button("", () => app.set({ point }), { class: "stage" }) }));
  const tables = [endTable(app, "target"), endTable(app, "origin")];
  const map = el("div", { class: "chart" });
  const reader = new Reader(map, "Time by pair");

  const draw = memo((...[path, wanted, units, width]: [Path, Point, Unit[], number, log: boolean]) => {
    const { hidden } = app.state;
    const pairs = path.pairs.filter((pair) => !hidden.has(pair.origin) && !hidden.has(pair.target));
    const happened = allPoints.filter((point) => merged(pairs, point).count > 0);
    const point = happened.includes(wanted) ? wanted : happened.at(0) ?? wanted;
    const leftOut = `The ${plural(path.pairsLeftOut, "pair")} with the least time are left out`;
    title.replaceChildren(chain(path.names), remarks([
      ...path.pairsLeftOut > 0 ? [leftOut] : [],
      ...pairs.length < path.pairs.length ? [`Pairs with ${ranksText(hidden)} are filtered out`] : [],
      ...gapNotes(app.trace, range(app.trace.ranks), wholeRun(app.trace)),
    ]));
    for (const stage of stages) {
      const all = merged(pairs, stage.point);
      stage.element.replaceChildren(el("span", {}, points[stage.point].name),
        el("b", {}, all.count > 0 ? seconds(meanSeconds(all)) : absence(app, path, pairs, stage.point)),
        el("small", {}, all.count > 0 ? `mean of ${count(all.count)}, ${points[stage.point].time}` : ""));
      enable(stage.element, all.count > 0);
      stage.element.setAttribute("aria-pressed", String(stage.point === point));
    }
    for (const table of tables) table.show(units, pairs, point);
    reader.chart = null;
    const picture = pairs.length > 0 ? pairMap(app, reader, path, pairs, point, width) : null;
    map.replaceChildren(picture?.element ?? note("Every pair of this path is filtered out."));
    return memo((selected: ReadonlySet<number>) => {
      for (const part of [...tables, picture]) part?.select(selected);
    });
  });

  const detail = el("div", { class: "path-detail" }, title,
    el("div", { class: "stages" }, ...stages.map((stage) => stage.element)),
    ...tables.map((table) => table.element), el("h3", {}, "By pair"), map);
  return {
    element: panel("paths", "Call paths", [hint("A path leads from the first ancestor to the sender")],
      el("div", { class: "split" }, el("nav", { "aria-label": "Paths" }, ...items), detail)),
    update() {
      const { path, point, log, selected } = app.state;
      items.forEach((item, i) => item.setAttribute("aria-current", String(i === path)));
      draw(paths[path], point, app.units, map.clientWidth, log)(selected);
    },
  };
}
