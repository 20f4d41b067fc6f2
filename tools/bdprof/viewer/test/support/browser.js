// Opens reports in the Chromium or the Firefox that is on the path. BDPROF_BROWSER chooses between them.
import { accessSync, constants, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import playwright from "playwright-core";

function findProgram(...names) {
  for (const name of names) {
    for (const folder of process.env.PATH.split(delimiter)) {
      try {
        accessSync(join(folder, name), constants.X_OK);
        return join(folder, name);
      } catch {
        continue;
      }
    }
  }
  throw new Error(`there is no ${names[0]} on the path; install it`);
}

const launchers = {
  chromium: () => playwright.chromium.launch({
    executablePath: findProgram("chromium", "chromium-browser"),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  }),
  // Playwright's `firefox` needs a patched build. This one speaks WebDriver BiDi to a stock Firefox.
  firefox: () => playwright._bidiFirefox.launch({
    executablePath: findProgram("firefox", "firefox-esr"),
    firefoxUserPrefs: { "network.dns.disabled": true },
  }),
};

export class Browser {
  static async start(options = {}) {
    const name = process.env.BDPROF_BROWSER ?? "chromium";
    if (!Object.hasOwn(launchers, name)) throw new Error("BDPROF_BROWSER must be chromium or firefox");
    const self = new Browser();
    self.browser = await launchers[name]();
    const context = await self.browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
    self.page = await context.newPage();
    self.folder = mkdtempSync(join(tmpdir(), "bdprof-viewer-"));
    self.saved = 0;
    /** Exceptions, complaints on the console (the security policy's too), dialogs and network requests. */
    self.problems = [];
    self.page.on("pageerror", (error) => self.problems.push(error.stack));
    self.page.on("console", (message) => message.type() === "error" && self.problems.push(message.text()));
    self.page.on("dialog", (dialog) => self.problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    self.page.on("request", (request) => {
      if (!/^(file|data):/.test(request.url())) self.problems.push(`request: ${request.url()}`);
    });
    return self;
  }

  /** Returns the page's state: "ready" or "failed". */
  async openFile(path, fragment = "") {
    await this.page.goto(pathToFileURL(path).href + fragment);
    return this.loaded();
  }

  loaded() {
    return this.page.locator("body[data-state]").getAttribute("data-state");
  }

  /** Each file is new, since a browser does not load its page again for an address that differs after "#". */
  save(html) {
    const path = join(this.folder, `report-${this.saved++}.html`);
    writeFileSync(path, html);
    return path;
  }

  async stop() {
    await this.browser.close();
    rmSync(this.folder, { recursive: true });
  }
}
