// usage: node scripts/build.js OUT
// Bundles src/ into one page, with a security policy that allows only its own script and style.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (...path) => readFileSync(join(root, ...path), "utf8");

function bundle(entry) {
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    preserveSymlinks: true,
    target: ["chrome111", "firefox113", "safari16.4"],
  });
  return { text: outputFiles[0].text, inputs: Object.keys(Object.values(metafile.outputs)[0].inputs) };
}

/** The licence of each package that has code in the bundle; those with the same text are listed together. */
function notices(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/[^/]+/.exec(input) ?? []));
  const packagesOf = new Map();
  for (const folder of [...folders].sort()) {
    const { name, version } = JSON.parse(read(folder, "package.json"));
    const licence = read(folder, "LICENSE").trim();
    packagesOf.set(licence, [...packagesOf.get(licence) ?? [], `${name} ${version}`]);
  }
  const text = [...packagesOf].map(([licence, names]) => `${names.join(", ")}\n\n${licence}`).join("\n\n\n");
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

if (process.argv.length !== 3) {
  console.error("usage: node scripts/build.js OUT");
  process.exit(2);
}
const out = process.argv[2];
const script = bundle("src/main.ts");
const style = bundle("src/style/index.css");
const hash = ({ text }) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
const parts = {
  policy: `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; img-src data:; `
    + "base-uri 'none'; form-action 'none'",
  script: script.text,
  style: style.text,
  notices: notices(script.inputs),
};
mkdirSync(dirname(out), { recursive: true });
writeFileSync(out, read("src/page.html").replace(/@(\w+)@/g, (_, name) => parts[name]));
