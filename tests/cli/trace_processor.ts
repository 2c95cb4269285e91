// Pipes standard input through the RPC interface of Perfetto's trace processor.
// The argument is the folder of its WebAssembly build, which expects to be in a web worker.
type Listener = (message: { data: unknown }) => void;

const folder: string = Deno.args[0];
const worker: { location: { href: string }; onmessage?: Listener } = {
  location: { href: "" },
};

class FileRequest {
  response: Uint8Array = Deno.readFileSync(`${folder}/trace_processor.wasm`);
  open(): void {}
  send(): void {}
}

const bundle: string = Deno.readTextFileSync(`${folder}/engine_bundle.js`);
const start = new Function("self", "importScripts", "XMLHttpRequest", bundle);
start(worker, (): void => {}, FileRequest);

const replies: BlobPart[] = [];
const port: { postMessage(reply: BlobPart): void; onmessage?: Listener } = {
  postMessage: (reply: BlobPart): void => void replies.push(reply),
};
const requests: Uint8Array = await new Response(Deno.stdin.readable).bytes();
worker.onmessage?.({ data: port });
port.onmessage?.({ data: requests });
await new Blob(replies).stream().pipeTo(Deno.stdout.writable);
