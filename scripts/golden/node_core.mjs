// Runs physics.wasm for node_core.py. It reads one call on each line, and answers on one line.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const PAGE_BYTES = 65536;
const CALL_BYTES = 256;
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const { memory } = instance.exports;
const callAt = memory.buffer.byteLength;

for await (const line of createInterface({ input: process.stdin })) {
  const { entry, given } = JSON.parse(line);
  const words = [];
  const placed = [];
  let freeAt = callAt + CALL_BYTES;
  for (const argument of given) {
    if (typeof argument === "number") {
      words.push(argument);
      continue;
    }
    const bytes = Buffer.from(argument.bytes, "base64");
    const end = freeAt + Math.ceil(bytes.length / 8) * 8;
    memory.grow(Math.max(0, Math.ceil((end - memory.buffer.byteLength) / PAGE_BYTES)));
    new Uint8Array(memory.buffer).set(bytes, freeAt);
    words.push(freeAt, ...argument.shape);
    placed.push([freeAt, bytes.length]);
    freeAt = end;
  }
  const call = new BigInt64Array(memory.buffer, callAt, words.length);
  call.set(words.map(BigInt));
  instance.exports[entry](callAt);
  const arrays = placed.map(([at, size]) => Buffer.from(memory.buffer, at, size).toString("base64"));
  console.log(JSON.stringify({ result: Number(call[0]), arrays }));
}
