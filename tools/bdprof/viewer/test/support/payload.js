// Packs a job into a report, as `bdprof report` does. See src/payload.ts.
import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";

export const slot = "<script id=\"trace\" type=\"application/octet-stream\"></script>";
export const templatePath = process.env.BDPROF_VIEWER ?? new URL("../../build/viewer.html", import.meta.url);

const arrays = { u8: Uint8Array, u32: Uint32Array, f32: Float32Array, f64: Float64Array };
const all = (type, names) => Object.fromEntries(names.split(" ").map((name) => [name, type]));
export const schema = {
  work: {
    ...all("f32", "running blocked slotWait diskWait"),
    ...all("f64", "pagedIn evicted spilled vertices memory pending"),
  },
  flows: { ...all("u32", "binStart source target span"), kind: "u8", ...all("f64", "messages bytes") },
  turns: { ...all("u32", "rank count"), ...all("f64", "start end busy") },
  samples: { host: "u32", ...all("f64", "time read written spilled memory runQueue") },
};

const padding = (length) => Buffer.alloc(-length & 7);

/** `job` is a Header with arrays of numbers in place of the columns. */
export function pack(job) {
  const header = { ...job };
  const chunks = [];
  let offset = 0;
  for (const [table, columns] of Object.entries(schema)) {
    header[table] = {};
    for (const [name, type] of Object.entries(columns)) {
      const bytes = Buffer.from(new arrays[type](job[table][name]).buffer);
      header[table][name] = { type, offset, length: job[table][name].length };
      chunks.push(bytes, padding(bytes.length));
      offset += bytes.length + chunks.at(-1).length;
    }
  }
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(json.length);
  return Buffer.concat([length, json, padding(4 + json.length), ...chunks]);
}

export function pageWith(base64) {
  return readFileSync(templatePath, "utf8").replace(slot, () => slot.replace("><", `>${base64}<`));
}

export function headerOf(html) {
  const start = html.indexOf(slot.replace("</script>", "")) + slot.indexOf("</script>");
  const payload = gunzipSync(Buffer.from(html.slice(start, html.indexOf("<", start)), "base64"));
  return JSON.parse(payload.toString("utf8", 4, 4 + payload.readUInt32LE()));
}

export function report(job) {
  return pageWith(gzipSync(pack(job)).toString("base64"));
}
