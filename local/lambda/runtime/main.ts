// The process of one sandbox. It does what Lambda's Node.js runtime does: load the handler once, then run it per message.
import { flushCompileCache } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Outcome, Task } from "../sandbox.ts";

type Handler = (event: unknown, context: object) => unknown;

const { env } = process;

async function load(): Promise<Handler> {
  const [, file = "", name = ""] = /^(.*)\.(\w+)$/.exec(env._HANDLER ?? "") ?? [];
  const exports = await import(pathToFileURL(join(env.LAMBDA_TASK_ROOT ?? "", `${file}.mjs`)).href);
  // A sandbox is always killed, so Node would never get to write it.
  flushCompileCache();
  return exports[name];
}

function failure(error: unknown): Outcome {
  const body =
    error instanceof Error
      ? { errorType: error.name, errorMessage: error.message, trace: error.stack?.split("\n") }
      : { errorType: typeof error, errorMessage: String(error), trace: [] };
  console.error("Invoke Error", JSON.stringify(body));
  return { errorType: body.errorType, payload: JSON.stringify(body) };
}

async function run(handler: Handler, { payload, requestId, functionArn, deadline }: Task): Promise<Outcome> {
  const result = await handler(JSON.parse(payload || "{}"), {
    awsRequestId: requestId,
    invokedFunctionArn: functionArn,
    functionName: env.AWS_LAMBDA_FUNCTION_NAME,
    functionVersion: env.AWS_LAMBDA_FUNCTION_VERSION,
    memoryLimitInMB: env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    getRemainingTimeInMillis: (): number => deadline - Date.now(),
  });
  return { payload: JSON.stringify(result) ?? "null" };
}

const handler = await load();
process.on("message", async (task: Task) => process.send?.(await run(handler, task).catch(failure)));
process.on("disconnect", () => process.exit());
process.send?.("ready");
