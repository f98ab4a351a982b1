import { assess } from "../../../functions/common/assess.ts";
import { AwsError, jsonReply, xmlReply } from "../../../local/gateway/exchange.ts";
import { withMembers } from "../../../local/services/query-lists.ts";
import { HEALTH } from "../../../shared/kinds/registry/health.ts";
import { play } from "../players/harness.ts";

/** A time, in seconds after the deployment began. */
export const at = (seconds) => new Date(Date.UTC(2030, 0, 1) + seconds * 1000);

/** Readings in which AWS refuses every call. */
export const THROTTLED = new AwsError("ThrottlingException", "Rate exceeded");
export const DENIED = new AwsError("AccessDeniedException", "The role is not authorized to read it");

const SECONDS_PER_POLL = 10;
/** How often the last reading is given again before a waiter counts as one that keeps waiting. */
const REPEATS = 30;

/** Clients that answer from the current reading, which is a reply, or a function that makes one, for each action. */
function replaying(current) {
  const start = () => (call) => {
    const reading = current();
    if (reading instanceof AwsError) throw reading;
    const reply = reading[call.action];
    if (!reply) throw new Error(`The scenario has no reply to ${call.action}.`);
    const body = typeof reply === "function" ? reply(call.params) : reply;
    return call.protocol === "json" ? jsonReply(body) : xmlReply(call, withMembers(body));
  };
  return play(...["ecs", "autoscaling", "elasticloadbalancing"].map((name) => ({ name, start }))).aws;
}

/** What Landfall's health function concludes, and at which reading. */
export async function runLandfall(kind, { check, readings }) {
  let checks = [{ name: "it", kind, check }];
  let poll = 0;
  const aws = replaying(() => readings[poll] ?? readings.at(-1));
  for (; ; poll++) {
    const clock = { since: at(30), now: at(30 + poll * SECONDS_PER_POLL) };
    const { status, message, changedChecks } = await assess(checks, HEALTH, aws, clock);
    checks = changedChecks ?? checks;
    if (status !== "pending") return { answer: status === "healthy" ? "success" : "failure", poll, message };
    if (poll === readings.length + REPEATS) return { answer: "keeps waiting", poll, message };
  }
}

/** The same for one of the AWS SDK's waiters. */
export async function runWaiter({ Client, waitUntil, input }, { readings }) {
  const abort = new AbortController();
  let poll = -1;
  const aws = replaying(() => {
    if (++poll === readings.length + REPEATS) abort.abort();
    return readings[poll] ?? readings.at(-1);
  });
  const settings = { client: aws.client(Client), minDelay: 0.001, maxDelay: 0.001, maxWaitTime: 3600 };
  const answer = await waitUntil({ ...settings, abortSignal: abort.signal }, input).then(
    () => "success",
    () => (abort.signal.aborted ? "keeps waiting" : "failure"),
  );
  return { answer, poll };
}
