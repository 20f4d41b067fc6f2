// Makes a report of 1,024 ranks and 200 supersteps, with as many turns as `bdprof report` ever gives.
import { writeFileSync } from "node:fs";
import { seededJob } from "../test/support/jobs.js";
import { report } from "../test/support/payload.js";

const traffic = {
  dense: { partners: 0, collectiveBytes: 4096 }, // Each rank to all ranks.
  sparse: { partners: 11 }, // 2.5 million flows, which is also the most that a report has.
};
const [name, out] = process.argv.slice(2);
if (process.argv.length !== 4 || !Object.hasOwn(traffic, name)) {
  console.error("usage: node scripts/large_report.js dense|sparse OUT.html");
  process.exit(2);
}
const shape = { hosts: 64, ranksPerHost: 16, racks: 8, bins: 200, turnsPerRank: 488 };
writeFileSync(out, report(seededJob({ ...shape, ...traffic[name] })));
