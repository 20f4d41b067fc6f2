// Reads the trace out of the page and shows it, or says why not.
import { App } from "./app";
import { loadTrace } from "./trace";
import { el } from "./ui/dom";
import { showPage } from "./views/page";

async function start(): Promise<void> {
  const holder = document.getElementById("trace");
  const base64 = holder?.textContent ?? "";
  holder?.remove();
  showPage(new App(await loadTrace(base64.trim())));
}

document.addEventListener("DOMContentLoaded", () => {
  start().then(() => {
    document.body.dataset.state = "ready";
  }, (error: unknown) => {
    const reason = error instanceof Error ? error.message : String(error);
    document.body.replaceChildren(el("p", { id: "status", role: "alert" },
      `This report cannot be shown: ${reason}. Make one with: bdprof report DIR -o report.html`));
    document.body.dataset.state = "failed";
  });
});
