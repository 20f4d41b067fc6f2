// Unpacks the payload into typed arrays, which are views of one buffer.
import type { Column, Header } from "./payload";

export type Numbers = Uint8Array | Uint32Array | Float32Array | Float64Array;
type Table = "work" | "flows" | "turns" | "samples";
export type Trace = Omit<Header, Table> & { [T in Table]: Record<keyof Header[T], Numbers> };

const arrays = { u8: Uint8Array, u32: Uint32Array, f32: Float32Array, f64: Float64Array };

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const native = Uint8Array as { fromBase64?: (text: string) => Uint8Array<ArrayBuffer> };
  if (native.fromBase64) return native.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

function inflate(bytes: Uint8Array<ArrayBuffer>): Promise<ArrayBuffer> {
  const source = new ReadableStream<BufferSource>({
    start(controller) {
      controller.enqueue(bytes);
      controller.close();
    },
  });
  return new Response(source.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

function mapColumns<K extends string, From>(columns: Record<K, From>, convert: (column: From) => Numbers) {
  const entries = Object.entries<From>(columns).map(([name, column]) => [name, convert(column)]);
  return Object.fromEntries(entries) as Record<K, Numbers>;
}

/** A job that died at once has no bin. It gets an empty one, so that no view has to ask. */
function withOneBin(trace: Trace): Trace {
  return {
    ...trace,
    bins: [{ firstStep: 0, lastStep: 0, label: "", start: 0, end: trace.seconds }],
    work: mapColumns(trace.work, () => new Float32Array(trace.ranks)),
    flows: { ...trace.flows, binStart: new Uint32Array(2) },
  };
}

export function parseTrace(buffer: ArrayBuffer): Trace {
  const length = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length))) as Header;
  const version: number = header.version;
  if (version !== 1) throw new Error(`its data is of version ${version}, and this viewer reads version 1`);
  const base = Math.ceil((4 + length) / 8) * 8;
  const view = (column: Column) => new arrays[column.type](buffer, base + column.offset, column.length);
  const trace = {
    ...header,
    work: mapColumns(header.work, view),
    flows: mapColumns(header.flows, view),
    turns: mapColumns(header.turns, view),
    samples: mapColumns(header.samples, view),
  };
  return trace.bins.length > 0 ? trace : withOneBin(trace);
}

/** Throws an Error whose message completes "This report cannot be shown:". */
export async function loadTrace(base64: string): Promise<Trace> {
  if (base64 === "") throw new Error("it holds no trace");
  if (!("DecompressionStream" in globalThis)) throw new Error("this browser is too old to unpack it");
  let buffer;
  try {
    buffer = await inflate(fromBase64(base64));
  } catch (cause) {
    throw new Error("its data is damaged", { cause });
  }
  return parseTrace(buffer);
}
