// Runs a WASI program under Node: node run.mjs PROGRAM.wasm [ARGUMENT]...
//
// It also supplies what llc's Emscripten lowering of landing pads imports, so that gc_throw can unwind.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

// gc_throw throws a WebAssembly exception, and resume one of these.
class Unwinding extends Error {}

function unwind() {
  throw new Unwinding();
}

function invoke(index, ...args) {
  const { __indirect_function_table: table, __stack_pointer: stackPointer, __THREW__: threw, memory } = instance.exports;
  const saved = stackPointer.value;
  try {
    return table.get(index)(...args);
  } catch (thrown) {
    if (!(thrown instanceof Unwinding || thrown instanceof WebAssembly.Exception)) throw thrown;
    stackPointer.value = saved;
    new DataView(memory.buffer).setInt32(threw.value, 1, true);
  }
}

function imported(name) {
  // The letter after the underscore is the type of the result, and j is i64.
  if (name.startsWith("invoke_j")) return (...args) => invoke(...args) ?? 0n;
  if (name.startsWith("invoke_")) return invoke;
  if (name === "__cpp_exception") return new WebAssembly.Tag({ parameters: ["i32"] });
  if (name === "__resumeException") return unwind;
  if (name === "getTempRet0" || name.startsWith("__cxa_find_matching_catch_")) return () => 0;
  throw new Error(`the program needs ${name}, which nothing defines`);
}

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, env: process.env, returnOnExit: true });
const instance = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(args[0])), {
  ...wasi.getImportObject(),
  env: new Proxy({}, { get: (_, name) => imported(name) }),
});
process.exitCode = wasi.start(instance);
