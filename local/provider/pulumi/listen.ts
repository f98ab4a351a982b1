// Pulumi 3.125 tests a new plugin with a call whose path is empty. Node 24's HTTP/2 server never answers that call, and
// the engine then waits ten seconds. So the first call is answered here, as not implemented. With later engines it is
// the optional Handshake, for which that answer is true as well.
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";

const PREFACE_BYTES = 24;
const FRAME_HEADER_BYTES = 9;
const FRAME = { headers: 1, settings: 4, goAway: 7 };
const END_STREAM_AND_HEADERS = 0b101;
const FIRST_STREAM = 1;
/** The last stream that is served, and no error. */
const GO_AWAY = Buffer.of(0, 0, 0, FIRST_STREAM, 0, 0, 0, 0);
const UNIMPLEMENTED = { ":status": "200", "content-type": "application/grpc", "grpc-status": "12" };

function frame(type: number, flags: number, stream: number, payload: Buffer = Buffer.of()): Buffer {
  const header = Buffer.alloc(FRAME_HEADER_BYTES);
  header.writeUIntBE(payload.length, 0, 3);
  header.set([type, flags], 3);
  header.writeUInt32BE(stream, 5);
  return Buffer.concat([header, payload]);
}

/** HPACK's plainest form: a zero, then the name and the value, each after its length. */
function headerBlock(headers: Record<string, string>): Buffer {
  const text = (value: string): number[] => [value.length, ...Buffer.from(value)];
  return Buffer.from(Object.entries(headers).flatMap(([name, value]) => [0, ...text(name), ...text(value)]));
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
  socket.write(frame(FRAME.settings, 0, 0));
  socket.on("error", () => socket.destroy());
  socket.on("data", (bytes: Buffer) => {
    if (holdsRequest(received)) return;
    received = Buffer.concat([received, bytes]);
    if (!holdsRequest(received)) return;
    socket.write(frame(FRAME.goAway, 0, 0, GO_AWAY));
    socket.write(frame(FRAME.headers, END_STREAM_AND_HEADERS, FIRST_STREAM, headerBlock(UNIMPLEMENTED)));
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
