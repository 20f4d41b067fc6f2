// Lays out the page, and keeps the views of the open tab up to date.
import { keepInAddress } from "../address";
import type { App, View } from "../app";
import { memo } from "../memo";
import { type Tab, tabsOf } from "../state";
import { button } from "../ui/controls";
import { el, styled } from "../ui/dom";
import { hideTip, refreshTip, startTips, tooltip } from "../ui/tooltip";
import { clusterView } from "./cluster";
import { comparisonView } from "./comparison";
import { findingsView } from "./findings";
import { frameView } from "./frame";
import { hostsView, linksView } from "./hosts";
import { masthead } from "./masthead";
import { memoryView } from "./memory";
import { pathsView } from "./paths";
import { timeView } from "./time";
import { toolbarView } from "./toolbar";
import { trendView } from "./trend";
import { turnsView } from "./turns";
import { waitsView } from "./waits";

const tabs: Record<Tab, { name: string; makers: ((app: App) => View)[] }> = {
  overview: { name: "Overview", makers: [clusterView, timeView, trendView, frameView] },
  waits: { name: "Waits", makers: [waitsView] },
  memory: { name: "Memory", makers: [memoryView] },
  turns: { name: "Turns", makers: [turnsView] },
  paths: { name: "Call paths", makers: [pathsView] },
  hosts: { name: "Hosts", makers: [hostsView, linksView] },
  comparison: { name: "Comparison", makers: [comparisonView] },
};

function notices(): HTMLElement {
  const text = document.querySelector<HTMLTemplateElement>("#notices")?.content.textContent ?? "";
  return el("details", { class: "notices" }, el("summary", {}, "Licences of the libraries in this page"),
    el("pre", {}, text));
}

export function showPage(app: App): void {
  const writeAddress = keepInAddress(app);
  const pages = tabsOf(app.trace).map((tab) => {
    const { name, makers } = tabs[tab];
    const views = makers.map((make) => make(app));
    const open = () => app.set({ tab, playing: false, hover: null });
    return {
      tab,
      views,
      handle: button(name, open, { "role": "tab", "aria-controls": `tab-${tab}` }),
      body: el("div", { "id": `tab-${tab}`, "role": "tabpanel", "aria-label": name },
        ...views.map((view) => view.element)),
    };
  });
  const tabList = el("div", { "role": "tablist", "aria-label": "Views" },
    ...pages.map((page) => page.handle));
  tabList.addEventListener("keydown", (event) => {
    const step = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
    if (step === 0 || event.altKey) return;
    const current = pages.findIndex((page) => page.tab === app.state.tab);
    const { handle } = pages[(current + step + pages.length) % pages.length];
    handle.click();
    handle.focus();
  });

  const findings = findingsView(app);
  const toolbar = toolbarView(app, tabList);
  const main = el("main", {}, toolbar.element, ...pages.map((page) => page.body), notices());
  document.title = `bdprof: ${app.trace.command}`;
  document.body.replaceChildren(masthead(app),
    el("div", { class: "columns" }, findings.element, main), tooltip);

  const fitUnderToolbar = memo<unknown[], unknown>(() =>
    styled(main, { "--toolbar": `${toolbar.element.offsetHeight}px` }));
  app.onChange = () => {
    writeAddress();
    findings.update();
    toolbar.update();
    for (const { tab, handle, body } of pages) {
      const open = tab === app.state.tab;
      handle.setAttribute("aria-selected", String(open));
      handle.tabIndex = open ? 0 : -1;
      body.hidden = !open;
    }
    fitUnderToolbar(app.state.tab, app.state.width, app.state.hidden);
    for (const view of pages.find((page) => page.tab === app.state.tab)?.views ?? []) view.update();
    refreshTip();
  };
  const measure = () => app.set({ width: main.clientWidth });
  window.addEventListener("resize", measure);
  startTips();
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    hideTip();
    app.set({ selected: new Set(), finding: null });
  });
  measure();
}
