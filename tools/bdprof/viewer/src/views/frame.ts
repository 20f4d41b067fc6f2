// Frame: who sent how much to whom, as a chord diagram or, for many units, a matrix.
import type { App, View } from "../app";
import { memo } from "../memo";
import { type Span, spanName } from "../model/frames";
import { circularOrder } from "../model/order";
import { type Kind, type Quantity, pairMatrix } from "../model/traffic";
import { type Unit, inBlocks } from "../model/units";
import type { State } from "../state";
import { unitColor } from "../ui/colors";
import { segmented } from "../ui/controls";
import { el, hint, note, panel } from "../ui/dom";
import { bytes, capital, count, percent, plural } from "../ui/format";
import { heatmap } from "../ui/heatmap";
import type { Tip } from "../ui/tooltip";
import { chordDiagram } from "./chord";
import { playerView } from "./player";

const mostInChord = 40;
const mostInMatrix = 1024;
const height = 452;

export function frameView(app: App): View {
  const { trace } = app;
  const body = el("div", { class: "chart diagram" });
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
    circularOrder(units, pairMatrix(trace, units, [0, trace.bins.length - 1], kind, quantity)));

  const draw = memo((
    units: Unit[], span: Span, kind: Kind, quantity: Quantity, diagram: State["diagram"], log: boolean,
    width: number,
  ) => {
    const matrixOf = (which: Quantity) => matrices[which](trace, units, span, kind, which);
    const values = matrixOf(quantity);
    let total = 0;
    for (let i = 0; i < values.length; i++) total += values[i];
    const format = quantity === "bytes" ? bytes : (value: number) => plural(value, "message");
    caption.replaceChildren(el("span", { class: "clip" }, capital(spanName(trace, span))),
      el("b", {}, format(total)));
    if (units.length === 0) {
      body.replaceChildren(note("Every unit is filtered out."));
      return null;
    }

    const tip = (from: number, to: number): Tip => {
      const at = from * units.length + to;
      return {
        title: `${units[from].name} → ${units[to].name}`,
        rows: [["Messages", count(matrixOf("messages")[at])], ["Bytes", bytes(matrixOf("bytes")[at])],
          [`Share of the ${quantity}`, percent(values[at], total)]],
      };
    };
    const picture = diagram === "chord"
      ? chordDiagram(app, {
          units, order: orderOf(units, kind, quantity), matrix: values, format, size: Math.min(width, height),
          pairTip: tip,
        })
      : heatmap({
          title: capital(quantity), rows: units, columns: units, values, log, width, height, tip,
          rowTitle: `From ${units[0].level}`, columnTitle: `To ${units[0].level}`,
          dimension: quantity === "bytes" ? "bytes" : "count",
          color: (unit) => unitColor(trace, unit),
          onPick: (from, to) => app.pick(from, to),
        });
    body.replaceChildren(picture.element);
    return memo((selected: ReadonlySet<number>, hover: Unit | null) => picture.select(selected, hover));
  });

  return {
    element: panel("frame", "Frame", [hint(), quantitySwitch.element, diagramSwitch.element],
      caption, body, player.element),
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
