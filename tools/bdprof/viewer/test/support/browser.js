// Opens reports in the Chromium that is on the path, and reads what they show.
import { accessSync, constants, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

function findChromium() {
  for (const name of ["chromium", "chromium-browser"]) {
    for (const folder of process.env.PATH.split(delimiter)) {
      try {
        accessSync(join(folder, name), constants.X_OK);
        return join(folder, name);
      } catch {
        continue;
      }
    }
  }
  throw new Error("there is no chromium on the path; install it");
}

const flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];

export class Browser {
  static async start(options = {}) {
    const self = new Browser();
    self.browser = await chromium.launch({ executablePath: findChromium(), args: flags });
    const context = await self.browser.newContext({ viewport: { width: 1440, height: 1000 }, ...options });
    self.page = await context.newPage();
    self.folder = mkdtempSync(join(tmpdir(), "bdprof-viewer-"));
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
  async openFile(path) {
    await this.page.goto(pathToFileURL(path).href);
    return this.page.locator("body[data-state]").getAttribute("data-state");
  }

  save(html) {
    const path = join(this.folder, "report.html");
    writeFileSync(path, html);
    return path;
  }

  async stop() {
    await this.browser.close();
    rmSync(this.folder, { recursive: true });
  }
}
