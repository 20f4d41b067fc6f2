// Runs ring.c.in under the BDMPI whose programs are in BDMPI_BIN, on hosts that have names of their own.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { times } from "./jobs.js";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const bin = process.env.BDMPI_BIN;

/** Why no job can be run, or null. */
export function obstacle() {
  if (!bin) return "BDMPI_BIN does not name the folder of bdmpiexec";
  const probe = spawnSync(here("own_host.sh"), ["127.0.0.1", "true"]);
  return probe.status === 0 ? null : "user namespaces are not allowed here";
}

export class Cluster {
  constructor() {
    this.folder = mkdtempSync(join(tmpdir(), "bdprof-jobs-"));
    process.on("exit", () => rmSync(this.folder, { recursive: true }));
    copyFileSync(here("ring.c.in"), join(this.folder, "ring.c"));
    this.succeed("bdmpicc", ["-g", "ring.c", "-o", "ring"]);
  }

  run(program, args) {
    // Masters in different user namespaces cannot share memory.
    const env = { ...process.env, UCX_TLS: "tcp,self", UCX_NET_DEVICES: "lo" };
    return spawnSync(join(bin, program), args, { cwd: this.folder, env, encoding: "utf8" });
  }

  succeed(program, args) {
    const { status, stdout, stderr } = this.run(program, args);
    assert.equal(status, 0, stderr);
    return stdout;
  }

  /** The hosts are ip-10-0-40-101 and so on. */
  trace(name, hosts, args) {
    return this.run("bdmpiexec", [
      "-launcher", "rsh", "-launcher-exec", here("own_host.sh"), "-iface", "lo", "-timeout", "120",
      "-hosts", times(hosts, (i) => `127.0.0.${101 + i}`).join(), "-stats", "-trace", name, ...args,
    ]);
  }

  bdprof(...args) {
    return this.succeed("bdprof", args);
  }

  /** Returns the path of the page. */
  report(name, ...args) {
    const path = join(this.folder, `${name}.html`);
    this.bdprof("report", name, "-o", path, ...args);
    return path;
  }
}
