// Comparison: what changed from the run given with --against to this one.
import type { App, View } from "../app";
import type { Comparison } from "../payload";
import { el, hint, panel } from "../ui/dom";
import { count, exact, rounded } from "../ui/format";
import { withFixedTip } from "../ui/tooltip";

type Row = Comparison["sections"][0]["rows"][0];

const headings = ["Before", "This run", "Change", "Ratio"];

function figures({ unit, before, after }: Row, formats: typeof exact): string[] {
  const format = formats[unit];
  const change = after - before;
  return [
    format(before), format(after),
    change === 0 ? "same" : `${change > 0 ? "+" : "−"}${format(Math.abs(change))}`,
    change === 0 || before === 0 || after === 0 ? "" : `${count(after / before)} ×`,
  ];
}

function drawRow(section: string, row: Row): HTMLElement {
  const name = row.name.trim();
  const label = el("div", { tabindex: 0, class: row.name.startsWith(" ") ? "part" : "" }, name);
  const line = el("tr", { class: row.after > row.before ? "more" : row.after < row.before ? "less" : "" },
    el("th", { scope: "row" }, label), ...figures(row, rounded).map((text) => el("td", {}, text)));
  withFixedTip(line, label, () => ({
    title: `${section}: ${name}`,
    rows: figures(row, exact).flatMap((text, i) => (text === "" ? [] : [[headings[i], text]])),
  }));
  return line;
}

export function comparisonView({ trace: { comparison } }: App): View {
  const run = (name: string, text = "") =>
    el("div", { class: "stage" }, el("span", {}, name), el("code", {}, text.replace(/\n +/, "\n")));
  const table = el("table", { "aria-label": "Changes" },
    el("thead", {}, el("tr", {}, ...["", ...headings].map((text) => el("th", { scope: "col" }, text)))),
    ...(comparison?.sections ?? []).map(({ title, rows }) => el("tbody", {},
      el("tr", {}, el("th", { scope: "rowgroup", colspan: headings.length + 1 }, title)),
      ...rows.map((row) => drawRow(title, row)))));
  return {
    element: panel("comparison", "Comparison", [hint("Of the whole runs, with no filter")],
      el("div", { class: "stages" },
        run(headings[0], comparison?.before), run(headings[1], comparison?.after)),
      table),
    update: () => undefined,
  };
}
