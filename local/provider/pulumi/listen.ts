// The pinned Pulumi CLI tests a new plugin with a call whose path is empty. Node 24's HTTP/2 server never answers that
// call, and the engine then waits ten seconds. So the first connection, which carries only the test, is answered here.
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";

const PREFACE_BYTES = 24;
const FRAME_HEADER_BYTES = 9;
const FRAME = { headers: 1, resetStream: 3, settings: 4, goAway: 7 };
const ERROR = { none: 0, protocol: 1 };
const FIRST_STREAM = 1;

function frame(type: number, stream: number, ...words: number[]): Buffer {
  const bytes = Buffer.alloc(FRAME_HEADER_BYTES + 4 * words.length);
  bytes.writeUIntBE(4 * words.length, 0, 3);
  bytes.writeUInt8(type, 3);
  for (const [index, word] of [stream, ...words].entries()) bytes.writeUInt32BE(word, 5 + 4 * index);
  return bytes;
}

function holdsRequest(received: Buffer): boolean {
  let at = PREFACE_BYTES;
  for (; at + FRAME_HEADER_BYTES <= received.length; at += FRAME_HEADER_BYTES + received.readUIntBE(at, 3)) {
    if (received[at + 3] === FRAME.headers) return true;
  }
  return false;
}

/** Refuses the call, which the engine takes as a sign of life, and sends the engine on to a new connection. */
function answerTestCall(socket: Socket): void {
  let received = Buffer.alloc(0);
  socket.write(frame(FRAME.settings, 0));
  socket.on("error", () => socket.destroy());
  socket.on("data", (bytes: Buffer) => {
    if (holdsRequest(received)) return;
    received = Buffer.concat([received, bytes]);
    if (!holdsRequest(received)) return;
    socket.write(frame(FRAME.goAway, 0, FIRST_STREAM, ERROR.none));
    socket.write(frame(FRAME.resetStream, FIRST_STREAM, ERROR.protocol));
  });
}

/** Listens on loopback, tells the engine the port, hands its connections to `accept`, and exits when the engine does. */
export async function listenForEngine(accept: (socket: Socket) => void): Promise<void> {
  const server = createServer({ noDelay: true });
  server.once("connection", (socket) => {
    answerTestCall(socket);
    server.on("connection", accept);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  // The engine holds the other end of standard input for as long as it lives.
  process.stdin.on("end", () => process.exit()).resume();
  process.stdout.write(`${(server.address() as AddressInfo).port}\n`);
}
