import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync } from "node:fs";
import { Agent, request as httpRequest, type IncomingMessage } from "node:http";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { omit } from "es-toolkit";
import { packagePath } from "../../shared/paths.ts";
import type { Delivery } from "../gateway/event-bus.ts";
import { AwsError, type SendToMoto } from "../gateway/exchange.ts";

/** What server.py answers when moto throws. */
const CRASHED = 599;

interface MotoOptions {
  gateway: string;
  logFile: string;
  onDelivery(delivery: Delivery): void;
  onExit(): void;
}

/** Starts moto. Requests that come before it listens wait for it. */
export function startMoto({ gateway, logFile, onDelivery, onExit }: MotoOptions): SendToMoto {
  const child = spawn("python", ["-B", packagePath("local/moto/server.py"), gateway], {
    stdio: ["pipe", "pipe", openSync(logFile, "a")],
    env: { ...process.env, MOTO_IAM_LOAD_MANAGED_POLICIES: "true", MOTO_DISABLE_GLOBAL_CORS: "true" },
  });
  child.on("exit", onExit);
  const port = Promise.withResolvers<number>();
  createInterface({ input: child.stdout as NodeJS.ReadableStream }).on("line", (line) => {
    const message: Delivery | { port: number } = JSON.parse(line);
    if ("port" in message) port.resolve(message.port);
    else onDelivery(message);
  });

  const agent = new Agent({ keepAlive: true });
  return async ({ method, url, headers, body }) => {
    const request = httpRequest({
      agent,
      host: "127.0.0.1",
      port: await port.promise,
      method,
      path: url,
      headers: { ...omit(headers, ["connection", "expect", "transfer-encoding"]), "content-length": body.length },
    });
    const [response] = (await once(request.end(body), "response")) as [IncomingMessage];
    const reply = { status: response.statusCode ?? CRASHED, headers: response.headers, body: await buffer(response) };
    // Not a 5xx, which SDKs would retry for minutes with the same result.
    if (reply.status === CRASHED) throw new AwsError("LocalCloudError", `moto failed: ${reply.body} (see ${logFile})`);
    return reply;
  };
}
