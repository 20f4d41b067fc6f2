// Waits: the time lost at each call site, and for one of them the ranks and the code that caused it.
import { range, sum } from "d3-array";
import type { App, View } from "../app";
import { memo } from "../memo";
import { gapNotes } from "../model/coverage";
import { wholeRun } from "../model/frames";
import { ranksText } from "../model/rank_list";
import { fullName, unitsById } from "../model/units";
import type { Wait } from "../payload";
import { timeColors } from "../ui/colors";
import { listItem } from "../ui/controls";
import { el, hint, note, panel, remarks } from "../ui/dom";
import { percent, plural, seconds } from "../ui/format";
import { sortableTable } from "../ui/table";

const parts = [
  ["lost", "Lost to late peers", "while a peer was still at work"],
  ["other", "Turns and network", "for a peer's turn or disk, or a message on its way"],
  ["queued", "Own slot or disk", "after the call could have returned"],
  ["stuck", "Never ended", "in other waits, when the job stopped"],
] as const;

const nameOf = (wait: Wait) => wait.name || "All call sites";

function causeTable(app: App, wait: Wait) {
  const units = unitsById(app.trace, "rank");
  const who = (rank: number) => fullName(app.trace, units[rank]);
  const table = sortableTable<Wait["causes"][0]>({
    name: "Causes",
    heading: "Late rank, and the code that it ran",
    label: ({ rank, stretch, seconds: time }) => [
      el("span", {}, el("b", {}, who(rank)), ` caused ${percent(time, wait.lost)}`), el("code", {}, stretch),
    ],
    title: ({ rank, stretch }) => `${who(rank)}, ${stretch}`,
    columns: [
      { name: "Lost", color: timeColors.diskWait, dimension: "seconds", value: (cause) => cause.seconds },
    ],
    sortBy: 0,
    onPick: ({ rank }) => app.pick({ ranks: [rank] }),
  });
  table.show(wait.causes);
  return table;
}

export function waitsView(app: App): View {
  const { trace } = app;
  const { waits } = trace;
  if (!waits) {
    const reason = "This trace holds no calls, as none of format version 1 does. Run the job again.";
    return { element: panel("waits", "Waits", [], note(reason)), update: () => undefined };
  }

  const items = [waits.total, ...waits.sites].map((site, i) => listItem(
    el("code", {}, nameOf(site)), `${seconds(site.lost)} lost`, site.lost / waits.total.lost,
    () => app.set({ wait: i === 0 ? null : i - 1 })));
  const leftOut = waits.sitesLeftOut > 0 ? [`Left out: ${plural(waits.sitesLeftOut, "site")} with less`] : [];
  const detail = el("div", { class: "wordy" });
  const shown = parts.filter(([part]) => part !== "stuck" || waits.total.stuck > 0);

  const draw = memo((wait: Wait) => {
    const table = wait.causes.length > 0 ? causeTable(app, wait) : null;
    const rest = wait.lost - sum(wait.causes, (cause) => cause.seconds);
    detail.replaceChildren(
      el("h3", {}, el("code", {}, nameOf(wait))),
      el("div", { class: "stages" }, ...shown.map(([part, name, meaning]) => el("div", { class: "stage" },
        el("span", {}, name), el("b", {}, seconds(wait[part])), el("small", {}, meaning)))),
      remarks([
        ...wait.unfinished.length > 0 ? [`Still waiting at the end: ${ranksText(wait.unfinished)}`] : [],
        ...gapNotes(trace, range(trace.ranks), wholeRun(trace)),
      ]),
      table?.element ?? note("The trace shows no late peer here."),
      remarks(table && rest > wait.lost / 1000 ? [`Smaller causes add up to ${seconds(rest)}`] : []));
    return table;
  });

  return {
    element: panel("waits", "Waits", [hint("Summed over all ranks and the whole run, with no filter")],
      el("div", { class: "split" },
        el("nav", { "aria-label": "Call sites" }, ...items, remarks(leftOut)), detail)),
    update() {
      const { wait, selected } = app.state;
      items.forEach((item, i) => item.setAttribute("aria-current", String(i - 1 === (wait ?? -1))));
      draw(wait === null ? waits.total : waits.sites[wait])?.select(({ rank }) => selected.has(rank));
    },
  };
}
