// Cluster: a treemap of racks, hosts and ranks, whose tiles filter units in and out.
import { groups, mean, range, sum } from "d3-array";
import { type HierarchyRectangularNode, hierarchy, treemap, treemapBinary } from "d3-hierarchy";
import type { App, View } from "../app";
import { memo } from "../memo";
import { gapNotes, hasTrace, noTrace } from "../model/coverage";
import { wholeRun } from "../model/frames";
import { measures, totals } from "../model/measures";
import { type Unit, fullName, sameUnit, touches, unitsById } from "../model/units";
import type { State } from "../state";
import type { Trace } from "../trace";
import { css, inkOn, unitColor } from "../ui/colors";
import { segmented } from "../ui/controls";
import { el, fitLabel, hint, panel, styled, svg } from "../ui/dom";
import { brief, bytes, count, percent, plural } from "../ui/format";
import { type Tip, cornerOf, pinTip, unpinTip, withTip } from "../ui/tooltip";

interface Group {
  name: string;
  ranks: number[];
  unit?: Unit; // Of a tile.
  owner?: Unit; // The host or the rack of a group of tiles.
  size?: number;
  children?: Group[];
}

interface Tile {
  group: Group;
  element: SVGGElement;
}

const height = 172;
const headerHeight = 15;
const smallCharacter = 6;
/** A tile has at least this part of the mean area, so that an empty unit can be clicked. */
const leastShare = 0.08;

function tree(trace: Trace, units: Unit[], sizes: Float64Array): Group {
  const least = (mean(sizes) ?? 0) * leastShare || 1;
  const [hosts, racks] = [unitsById(trace, "host"), unitsById(trace, "rack")];
  const parent = (owner: Unit | undefined, children: Group[]): Group =>
    ({ name: owner?.name ?? "", owner, children, ranks: children.flatMap((child) => child.ranks) });
  const leaf = (i: number): Group => ({
    name: fullName(trace, units[i]), ranks: units[i].ranks, unit: units[i], size: Math.max(sizes[i], least),
  });
  const { level } = units[0];
  const inRack = (members: number[]) => level !== "rank"
    ? members.map(leaf)
    : groups(members, (i) => units[i].host ?? 0)
        .map(([host, all]) => parent(hosts[host], all.map(leaf)));
  const all = range(units.length);
  if (level === "rack" || trace.racks.length === 0) return parent(undefined, inRack(all));
  return parent(undefined, groups(all, (i) => units[i].rack).map(([rack, members]) =>
    parent(racks[rack], inRack(members))));
}

const hasHeader = (node: HierarchyRectangularNode<Group>) => node.depth > 0 && node.y1 - node.y0 > 48;

function drawTile(trace: Trace, node: HierarchyRectangularNode<Group>, value: string): SVGGElement {
  const { unit, owner, name } = node.data;
  const box = { width: node.x1 - node.x0, height: node.y1 - node.y0 };
  const element = svg("g", {
    "class": unit ? "tile" : "group", "transform": `translate(${node.x0} ${node.y0})`,
    "role": "checkbox", "tabindex": -1, "aria-label": name,
  }, svg("rect", { ...box, rx: box.width > 16 ? 2 : 0 }));
  if (!unit) {
    if (owner && hasHeader(node)) {
      element.append(svg("text", { x: 4, y: 11.5 }, fitLabel(owner, box.width - 6)));
    }
    return element;
  }
  const color = unitColor(trace, unit);
  const missing = !hasTrace(trace, unit.ranks, wholeRun(trace));
  element.classList.toggle("missing", missing);
  const label = fitLabel(unit, box.width - 4);
  const detail = missing ? noTrace : value;
  const lines = box.height < 14 || label === "" ? [] : [label];
  if (lines.length > 0 && box.height > 30 && detail.length * smallCharacter < box.width) lines.push(detail);
  element.append(...lines.map((line, i) => svg("text", {
    class: i === 0 ? "middle strong" : "middle small", x: box.width / 2, dy: "0.35em",
    y: box.height / 2 + 13 * (i - (lines.length - 1) / 2),
  }, line)));
  return styled(element, { "--color": css(color), "--ink": inkOn(color) });
}

export function clusterView(app: App): View {
  const { trace } = app;
  const ranks = range(trace.ranks).map((rank) => ({ ranks: [rank] }));
  const ofRank = { vertices: totals(trace, "vertices", ranks), memory: totals(trace, "memory", ranks) };
  const total = (by: State["tileSize"], members: number[]) => sum(members, (rank) => ofRank[by][rank]);
  const all = { vertices: sum(ofRank.vertices), memory: sum(ofRank.memory) };
  const body = el("div", { class: "chart" });
  const sizeBy = segmented("Tile size", [["vertices", "Vertices"], ["memory", "Memory"]],
    (tileSize) => app.set({ tileSize }));

  function tip(group: Group): Tip {
    const [vertices, memory] = [total("vertices", group.ranks), total("memory", group.ranks)];
    const isTraced = hasTrace(trace, group.ranks, wholeRun(trace));
    const figure = (text: string) => (isTraced ? text : noTrace);
    const rows: Tip["rows"] = [
      ["Peak memory", figure(`${plural(memory, "byte")} (${bytes(memory)}, ${percent(memory, all.memory)})`)],
    ];
    if (all.vertices > 0) {
      rows.unshift(["Vertices", figure(`${count(vertices)} (${percent(vertices, all.vertices)})`)]);
    }
    if (group.ranks.length > 1) rows.unshift(["Ranks", count(group.ranks.length)]);
    return {
      title: group.name, rows, notes: gapNotes(trace, group.ranks, wholeRun(trace)),
      hint: "Click to filter in or out; Shift-click to keep only this",
    };
  }

  function filter(group: Group, alone: boolean) {
    const out = !alone && group.ranks.some((rank) => !app.state.hidden.has(rank));
    const hidden = new Set(alone ? range(trace.ranks) : app.state.hidden);
    for (const rank of group.ranks) {
      if (out) hidden.add(rank);
      else hidden.delete(rank);
    }
    app.set({ hidden });
  }

  /** The map is one stop of the Tab key; the arrow keys move within it. */
  function listen(tiles: Tile[], index: number) {
    const { group, element } = tiles[index];
    withTip(element, () => {
      app.hover(group.unit ?? null);
      return tip(group);
    }, () => app.hover(null));
    element.addEventListener("click", (event) => filter(group, event.shiftKey));
    element.addEventListener("blur", unpinTip);
    element.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") {
        filter(group, event.shiftKey);
      } else if (event.key.startsWith("Arrow") && !event.altKey) {
        const step = event.key === "ArrowLeft" || event.key === "ArrowUp" ? -1 : 1;
        const next = tiles[(index + step + tiles.length) % tiles.length];
        next.element.focus();
        pinTip({ read: () => ({ tip: tip(next.group), at: cornerOf(next.element) }) });
      } else {
        return;
      }
      event.preventDefault();
    });
  }

  const draw = memo((units: Unit[], by: State["tileSize"], width: number): Tile[] => {
    const known = units.map((unit) =>
      (hasTrace(trace, unit.ranks, wholeRun(trace)) ? total(by, unit.ranks) : NaN));
    const usual = mean(known) ?? 0;
    const sizes = Float64Array.from(known, (size) => (Number.isNaN(size) ? usual : size));
    const crowded = units.length > 200;
    const root = treemap<Group>().tile(treemapBinary).size([width, height]).round(true)
      .paddingInner((node) => (node.height > 1 ? 3 : crowded ? 0 : 1))
      .paddingOuter((node) => (node.depth > 0 && !crowded ? 2 : 0))
      .paddingTop((node) => (hasHeader(node) ? headerHeight : 0))(
        hierarchy(tree(trace, units, sizes)).sum((group) => group.size ?? 0));
    const format = brief[measures[by].dimension];
    const tiles: Tile[] = [];
    root.eachBefore((node) => {
      if (node.depth === 0) return;
      tiles.push({ group: node.data, element: drawTile(trace, node, format(total(by, node.data.ranks))) });
    });
    for (const index of tiles.keys()) listen(tiles, index);
    tiles[0].element.tabIndex = 0;
    const map = svg("svg", { width, height, class: crowded ? "crowded" : "" });
    for (const tile of tiles) map.append(tile.element);
    body.replaceChildren(map);
    return tiles;
  });

  const mark = memo((tiles: Tile[], hidden: ReadonlySet<number>, selected: ReadonlySet<number>) => {
    for (const { group, element } of tiles) {
      const out = group.ranks.filter((rank) => hidden.has(rank)).length;
      element.setAttribute("aria-checked", out === 0 ? "true" : out < group.ranks.length ? "mixed" : "false");
      element.classList.toggle("dim", selected.size > 0 && !!group.unit && !touches(group.unit, selected));
    }
  });
  const point = memo((tiles: Tile[], hover: Unit | null) => {
    for (const { group: { unit }, element } of tiles) {
      element.classList.toggle("hover", !!unit && sameUnit(unit, hover));
    }
  });

  return {
    element: panel("cluster", "Cluster", [hint("Click a tile to filter it in or out"), sizeBy.element], body),
    update() {
      const { tileSize, hidden, selected, hover } = app.state;
      sizeBy.show(tileSize, all.vertices > 0 ? {} : { vertices: "The program gave no vertex counts" });
      const tiles = draw(app.allUnits, tileSize, body.clientWidth);
      mark(tiles, hidden, selected);
      point(tiles, hover);
    },
  };
}
