// The findings and the warnings, beside every tab. A click on a finding sets the views to its evidence.
import type { App, View } from "../app";
import { evidenceFor } from "../model/evidence";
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
};

export function findingsView(app: App): View {
  const { findings, warnings } = app.trace;
  const cards = findings.map((finding, index) => {
    const card = el("button", { "type": "button", "class": "finding", "data-kind": finding.kind },
      el("span", { class: "kind" }, kindNames[finding.kind]),
      el("strong", {}, finding.title),
      el("span", { class: "detail" }, finding.detail),
      finding.advice === "" ? null : el("span", { class: "advice" }, finding.advice),
      el("span", { class: "go" }, "Show the evidence →"));
    card.addEventListener("click", () => {
      const { state, anchor } = evidenceFor(app.trace, finding);
      app.set({ ...state, width: app.state.width, finding: index });
      document.getElementById(anchor)?.scrollIntoView({ block: "nearest" });
    });
    return card;
  });
  const heading = (text: string, count: number) =>
    el("h2", {}, text, el("span", { class: "count" }, `${count}`));
  const healthy = el("p", { class: "healthy" }, el("strong", {}, "Nothing stands out."),
    " No overloaded unit or link, lasting traffic, slow or failed host, or thrashing was found.");
  // Warnings come first, since damage changes what the findings mean.
  const element = el("aside", { "id": "findings", "aria-label": "Findings" },
    warnings.length > 0 ? heading("Warnings", warnings.length) : null,
    el("div", { class: "warnings" }, ...warnings.map((warning) => el("p", { class: "warning" }, warning))),
    heading("Findings", findings.length), ...cards.length > 0 ? cards : [healthy]);
  return {
    element,
    update() {
      cards.forEach((card, index) => card.setAttribute("aria-current", String(index === app.state.finding)));
    },
  };
}
