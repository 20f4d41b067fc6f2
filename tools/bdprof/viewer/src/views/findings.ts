// The findings and the warnings, beside every tab. A click on a finding sets the views to its evidence.
import type { App, View } from "../app";
import { memo } from "../memo";
import { lacksEnd } from "../model/coverage";
import { evidenceFor } from "../model/evidence";
import { ranksText } from "../model/rank_list";
import { ranksOf } from "../model/units";
import type { Finding } from "../payload";
import { el } from "../ui/dom";

const kindNames: Record<Finding["kind"], string> = {
  "overloaded": "Overloaded unit",
  "skew": "Skew",
  "link": "Overloaded link",
  "traffic": "Lasting traffic",
  "server": "Overloaded server",
  "slow-host": "Slow host",
  "failed-host": "Failed host",
  "thrashing": "Thrashing",
  "ending": "How it ended",
  "late": "Late rank",
};

/** A host whose file is missing or stops short may well be healthy. */
function kindName({ trace }: App, { kind, hosts }: Finding): string {
  const isOfFiles = kind === "failed-host" && hosts.every((host) => lacksEnd(trace.hosts[host]));
  return isOfFiles ? "Incomplete trace" : kindNames[kind];
}

function paragraph(name: string, text: string): HTMLElement {
  return el("span", { class: name }, ...text.split("\n").map((line) => el("span", { class: "line" }, line)));
}

export function findingsView(app: App): View {
  const { findings, warnings } = app.trace;
  const filterNotes = findings.map(() => el("span", { class: "filtered" }));
  const cards = findings.map((finding, index) => {
    const card = el("button", { "type": "button", "class": "finding", "data-kind": finding.kind },
      el("span", { class: "kind" }, kindName(app, finding)),
      el("strong", {}, finding.title),
      paragraph("detail", finding.detail),
      finding.advice === "" ? null : paragraph("advice", finding.advice),
      filterNotes[index],
      el("span", { class: "go" }, "Show the evidence →"));
    card.addEventListener("click", () => {
      const { state, anchor } = evidenceFor(app.trace, finding, app.state);
      app.set({ ...state, finding: index });
      document.getElementById(anchor)?.scrollIntoView({ block: "nearest" });
    });
    return card;
  });
  const heading = (text: string, count: number) =>
    el("h2", {}, text, el("span", { class: "count" }, `${count}`));
  const healthy = el("p", { class: "healthy" }, el("strong", {}, "Nothing stands out."),
    " No overloaded unit or link, lasting traffic, slow or failed host, late rank or thrashing was found.");
  // Warnings come first, since damage changes what the findings mean.
  const element = el("aside", { "id": "findings", "aria-label": "Findings" },
    warnings.length > 0 ? heading("Warnings", warnings.length) : null,
    el("div", { class: "warnings" }, ...warnings.map((warning) => el("p", { class: "warning" }, warning))),
    heading("Findings", findings.length), ...cards.length > 0 ? cards : [healthy]);
  const noteFilter = memo((hidden: ReadonlySet<number>) => findings.forEach(({ ranks, hosts }, index) => {
    const about = ranks.length > 0 ? ranks : hosts.flatMap((host) => ranksOf(app.trace.hosts[host]));
    const out = about.filter((rank) => hidden.has(rank));
    filterNotes[index].textContent = out.length > 0 ? `Filtered out: ${ranksText(out)}` : "";
  }));
  return {
    element,
    update() {
      noteFilter(app.state.hidden);
      cards.forEach((card, index) => card.setAttribute("aria-current", String(index === app.state.finding)));
    },
  };
}
