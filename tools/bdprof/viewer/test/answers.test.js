// Waits, Memory and Comparison. smallJob() says where the figures come from.
import assert from "node:assert/strict";
import { emptyJob, smallComparison, smallJob } from "./support/jobs.js";
import { open, openTab, page, pointAt, rows, scenario, selected, table, text } from "./support/user.js";

scenario("Waits gives the time lost at each call site, and who caused it", async () => {
  await openTab("Waits");
  assert.deepEqual(await rows("#waits .item"), [
    "All call sites 10 s lost", "MPI_Allreduce in solve (a.c:9) 8 s lost",
    "MPI_Recv in load (a.c:6) 2 s lost",
  ]);
  assert.deepEqual(await rows(`${table("Causes")} tbody tr`), [
    "rank 5 on node2 caused 60% between its start and MPI_Allreduce in solve (a.c:9) 6 s",
    "rank 2 on node1 caused 10% between its start and MPI_Send in load (a.c:5) 1 s",
  ]);
  await page.click("#waits .item:has-text('MPI_Recv')");
  assert.deepEqual(await rows("#waits .stage b"), ["2 s", "1 s", "500 ms"]);
  assert.deepEqual(await rows("#waits .remarks"), [
    "Left out: 2 sites with less.", "Still waiting at the end: ranks 0-1.", "Smaller causes add up to 1 s.",
  ]);
  await page.click(`${table("Causes")} tbody button`);
  assert.equal(await selected(), "2");
});

scenario("Memory gives each site's size, traffic and advice", async () => {
  await openTab("Memory");
  assert.equal(await text("#memory .stage"), "Read from disk 48 MiB 75% of it for the sites below");
  assert.deepEqual(await rows("#memory tbody tr"),
    ["malloc (a.c:4) Shrink it. 8 9 MiB 36 MiB 0 B", "memory of unknown origin unknown unknown 0 B 6 MiB"]);
  assert.match(await pointAt("#memory tbody tr", 0.8, 0.5), /Read 37,748,737 bytes \(36 MiB\)/);
});

scenario("a trace of version 1 says that it has no waits and names no memory", async () => {
  await open({ ...emptyJob({ hosts: 1, ranksPerHost: 2, bins: 1 }), waits: null }, "#tab=waits");
  assert.match(await text("#waits .empty"), /^This trace holds no calls.*version 1/);
  await openTab("Memory");
  assert.match(await text("#memory .empty"), /^This trace names no memory.*version 1/);
  assert.ok(!(await rows("[role=tab]")).includes("Comparison"));
}, null);

scenario("Comparison gives what changed from the other run", async () => {
  await openTab("Comparison");
  assert.deepEqual(await rows("#comparison .stage"), ["Before ./old 4 ranks", "This run ./new 8 ranks"]);
  assert.deepEqual(await rows("#comparison tbody tr"),
    ["the job", "time 12 s 6 s −6 s 0.5 ×", "running 1 s 1 s same", "sent 0 B 1.18 MiB +1.18 MiB"]);
  assert.match(await pointAt("#comparison tbody tr:last-child", 0.5, 0.5), /Change \+1,234,567 bytes/);
}, { ...smallJob(), comparison: smallComparison() });
