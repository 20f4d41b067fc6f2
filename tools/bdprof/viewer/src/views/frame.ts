// Frame: who sent how much to whom, as a chord diagram or, for many units, a matrix.
import type { App, View } from "../app";
import { memo } from "../memo";
import { gapNotes, hasTrace, noTrace } from "../model/coverage";
import { type Span, spanName, wholeRun } from "../model/frames";
import { circularOrder } from "../model/order";
import { type Kind, type Quantity, pairMatrix } from "../model/traffic";
import { type Unit, inBlocks } from "../model/units";
import type { State } from "../state";
import { unitColor } from "../ui/colors";
import { segmented } from "../ui/controls";
import { el, hint, note, panel, remarks } from "../ui/dom";
import { bytes, capital, count, exactBytes, percent, plural } from "../ui/format";
import { heatmap } from "../ui/heatmap";
import { Reader } from "../ui/reader";
import { type Tip, withTip } from "../ui/tooltip";
import { chordDiagram } from "./chord";
import { playerView } from "./player";

const mostInChord = 40;
const mostInMatrix = 1024;
const height = 452;

export function frameView(app: App): View {
  const { trace } = app;
  const body = el("div", { class: "chart diagram" });
  const reader = new Reader(body, "Frame");
  const scope = el("div");
  const caption = el("p", { class: "caption" });
  const player = playerView(app);
  const quantitySwitch = segmented("Quantity", [["messages", "Messages"], ["bytes", "Bytes"]],
    (quantity) => app.set({ quantity }));
  const diagramSwitch = segmented("Diagram", [["chord", "Chord"], ["matrix", "Matrix"]],
    (diagram) => app.set({ diagram }));

  const blocksOf = memo(inBlocks);
  const matrices = { messages: memo(pairMatrix), bytes: memo(pairMatrix) };
  // The order comes from the whole run, so that units keep their places during playback.
  const orderOf = memo((units: Unit[], kind: Kind, quantity: Quantity) =>
    circularOrder(units, pairMatrix(trace, units, wholeRun(trace), kind, quantity)));

  const draw = memo((
    units: Unit[], span: Span, kind: Kind, quantity: Quantity, diagram: State["diagram"], log: boolean,
    width: number,
  ) => {
    const matrixOf = (which: Quantity) => matrices[which](trace, units, span, kind, which);
    const values = matrixOf(quantity);
    let total = 0;
    for (let i = 0; i < values.length; i++) total += values[i];
    const format = quantity === "bytes" ? bytes : (value: number) => plural(value, "message");
    const ranks = units.flatMap((unit) => unit.ranks);
    const gaps = gapNotes(trace, ranks, span);
    const notes = [...app.trafficNotes, ...gaps];
    const isTraced = units.map((unit) => hasTrace(trace, unit.ranks, span));
    const exactly = quantity === "bytes" ? exactBytes : format;
    const figure = (text: string) =>
      (units.length === 0 ? "filtered out" : isTraced.includes(true) ? text : noTrace);
    const totalText = el("b", {}, figure(`${gaps.length > 0 ? "≥ " : ""}${format(total)}`));
    const title = capital(spanName(trace, span));
    withTip(totalText, () => ({ title, rows: [["In all", figure(exactly(total))]], notes }));
    caption.replaceChildren(el("span", { class: "clip" }, title), totalText);
    scope.replaceChildren(remarks(notes));
    if (units.length === 0) {
      reader.chart = null;
      body.replaceChildren(note("Every unit is filtered out."));
      return null;
    }

    const tip = (from: number, to: number): Tip => {
      const at = from * units.length + to;
      const rows: Tip["rows"] = [
        ["Messages", count(matrixOf("messages")[at])], ["Bytes", exactBytes(matrixOf("bytes")[at])],
        [`Share of the ${quantity}`, percent(values[at], total)],
      ];
      return {
        title: `${units[from].name} → ${units[to].name}`,
        rows: isTraced[from] || values[at] > 0 ? rows : rows.map(([name]) => [name, noTrace]),
        notes: [...app.trafficNotes, ...gapNotes(trace, units[from].ranks, span)],
      };
    };
    const picture = diagram === "chord"
      ? chordDiagram(app, reader, {
          units, order: orderOf(units, kind, quantity), matrix: values, format, size: Math.min(width, height),
          pairTip: tip, exactly, isTraced, notes,
        })
      : heatmap(reader, {
          title: capital(quantity), rows: units, columns: units, values, log, width, height, tip,
          rowTitle: `From ${units[0].level}`, columnTitle: `To ${units[0].level}`,
          dimension: quantity === "bytes" ? "bytes" : "count",
          isUntraced: (from) => !isTraced[from],
          color: (unit) => unitColor(trace, unit),
          onPick: (from, to) => app.pick(from, to),
        });
    body.replaceChildren(picture.element);
    return memo((selected: ReadonlySet<number>, hover: Unit | null) => picture.select(selected, hover));
  });

  return {
    element: panel("frame", "Frame", [hint(), quantitySwitch.element, diagramSwitch.element],
      caption, body, player.element, scope),
    update() {
      const { kind, quantity, log, selected, hover } = app.state;
      const crowded = app.units.length > mostInChord;
      const diagram = crowded ? "matrix" : app.state.diagram;
      quantitySwitch.show(quantity);
      diagramSwitch.show(diagram,
        crowded ? { chord: `Merge or filter down to ${mostInChord} units first` } : {});
      player.update();
      const units = blocksOf(app.units, mostInMatrix);
      draw(units, app.span, kind, quantity, diagram, log, body.clientWidth)?.(selected, hover);
    },
  };
}
