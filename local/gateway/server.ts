import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { buffer } from "node:stream/consumers";
import { omit } from "es-toolkit";
import { AwsError, type Call, jsonReply, type Reply } from "./exchange.ts";
import { asAwsError } from "./pipeline.ts";

type Answer = (request: Call["request"]) => Promise<Reply>;

const LOOPBACK = /^(127\.0\.0\.1|([\w-]+\.)?localhost):\d+$/;

/** The one port of a local cloud. It is its processes' proxy too, and as such passes nothing on. */
export function gatewayServer(answer: Answer): Server {
  // With no idle limit, a client never finds a kept connection closing just as it reuses it.
  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0, noDelay: true }, async (incoming, response) => {
    const { status, headers, body } = await receive(incoming)
      .then(answer)
      .catch((error: unknown) => {
        const { name, message, status } = asAwsError(error);
        return jsonReply({ __type: name, message }, status);
      });
    response.writeHead(status, {
      "x-amzn-requestid": randomUUID(),
      ...omit(headers, ["connection", "transfer-encoding"]),
      ...(incoming.method !== "HEAD" && { "content-length": body.length }),
    });
    response.end(body);
  });
  return server.on("connect", ({ url }, socket) => {
    console.error(`Refused a connection to ${JSON.stringify(url)}`);
    socket.on("error", () => socket.destroy()).end("HTTP/1.1 403 The local cloud cannot be left\r\n\r\n");
  });
}

async function receive(incoming: IncomingMessage): Promise<Call["request"]> {
  const { method = "GET", url = "/", headers } = incoming;
  const body = await buffer(incoming);
  // The gateway runs uploaded code, so a web page must not reach it: neither across origins nor under another name.
  if (headers.origin || !LOOPBACK.test(headers.host ?? "")) {
    throw new AwsError(
      "AccessDenied",
      "The local cloud answers only programs that call it by its loopback address.",
      403,
    );
  }
  return { method, url: url.replace(/^http:\/\/[^/]+/, ""), headers, body };
}
