import { flushCompileCache } from "node:module";
import { S3Client } from "@aws-sdk/client-s3";
import { connect } from "../../../shared/aws/clients.ts";
import { readSettings } from "../../../shared/settings.ts";
import { Store } from "../../../shared/store/store.ts";
import type { Job } from "../../../statemachine/job.ts";
import type { Order, Report, Result } from "../protocol.ts";
import { apply } from "./apply.ts";
import { resultOfError } from "./errors.ts";
import { preview } from "./preview.ts";
import { openSession } from "./session.ts";

/** The engine's process: it takes one job from the apply function, reports as it goes, and is then killed. */

const settings = readSettings(process.env);
const own = connect();
const store = new Store(own.client(S3Client), settings.stateBucket);
const stopping = new AbortController();

function report(message: Report): void {
  process.send?.(message);
}

async function work(job: Job): Promise<Result> {
  const session = await openSession(job, { settings, own, store, report, stopped: stopping.signal });
  return job.operation === "preview" ? preview(session) : apply(session);
}

// When a pass fails, the Outputs that were waiting on it reject with nobody listening. The pass has the cause.
process.on("unhandledRejection", () => {});
process.on("disconnect", () => process.exit(1));
process.on("message", async (order: Order) => {
  if (order.type === "stop") return stopping.abort();
  const result = await work(order.job).catch(resultOfError);
  // Node saves compiled code when it exits, and this process is killed instead.
  flushCompileCache();
  process.stdout.write("", () => report({ type: "result", result }));
});
