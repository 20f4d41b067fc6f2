// Runs the browser tests of made-up jobs in one browser, since Firefox takes seconds to start.
import { readdirSync } from "node:fs";

const apart = ["check.test.js", "model.test.js", "real.test.js"];
const files = readdirSync(new URL(".", import.meta.url))
  .filter((name) => name.endsWith(".test.js") && !apart.includes(name));
await Promise.all(files.map((name) => import(`./${name}`)));
