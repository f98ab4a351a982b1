import { attempt, uniq } from "es-toolkit";
import type { Problem } from "../../spec/kind-schema.ts";
import { exclusive, forbid, under } from "../common/field-rules.ts";
import { isLiteral, reject, warn } from "../common/problems.ts";
import { cronFault } from "./cron.ts";
import type { HarnessOrchestratorSpec } from "./fields.ts";
import type { WindowDetails } from "./sdk.ts";
import { windowTimes } from "./window.ts";

/** The API key travels to this address, so plain HTTP is only for this machine. */
function isSafeEndpoint(text: string): boolean {
  const url = URL.parse(text);
  if (!url || url.username || url.password) return false;
  return (
    url.protocol === "https:" ||
    (url.protocol === "http:" && ["127.0.0.1", "localhost", "[::1]"].includes(url.hostname))
  );
}

function registrationProblems(spec: HarnessOrchestratorSpec): Problem[] {
  const { endpoint, clusterEndpoint, orchestratorId } = spec;
  return [
    ...reject(
      isLiteral(endpoint) && !isSafeEndpoint(endpoint),
      ["endpoint"],
      "Give an https:// address, without a user or password.",
    ),
    ...exclusive(spec, "orchestratorId", ["name", "clusterEndpoint", "k8sConnectorId", "region"]),
    ...reject(
      orchestratorId === undefined && (clusterEndpoint === undefined || spec.k8sConnectorId === undefined),
      [],
      "Give clusterEndpoint and k8sConnectorId to register a cluster, or the orchestratorId of one that is registered.",
    ),
    ...reject(
      isLiteral(clusterEndpoint) && URL.parse(clusterEndpoint)?.protocol !== "https:",
      ["clusterEndpoint"],
      "Give the https:// address of the Kubernetes API, such as ${cluster.endpoint}.",
    ),
  ];
}

/** JavaScript also takes offsets and any letter case. Harness looks the name up exactly. */
function timeZoneFault(timeZone: string): string | undefined {
  const [, known] = attempt(() => new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone);
  if (known && known !== timeZone && known.toLowerCase() === timeZone.toLowerCase())
    return `Write this time zone as ${known}.`;
  return known && /^(UTC|GMT|[A-Z][A-Za-z]+(\/[A-Z][\w+-]+)+)$/.test(timeZone)
    ? undefined
    : "Give an IANA time zone, such as Europe/Berlin or UTC.";
}

function windowProblems(details: WindowDetails): Problem[] {
  const { days, timeZone, allDay } = details;
  const { startTime, endTime } = windowTimes(details);
  const zoneFault = isLiteral(timeZone) && timeZoneFault(timeZone);
  const timed = !allDay && isLiteral(startTime) && isLiteral(endTime);
  return [
    ...reject(uniq(days).length < days.length, ["days"], "Name each day only once."),
    ...reject(zoneFault, ["timeZone"], String(zoneFault)),
    ...forbid(allDay, details, ["startTime", "endTime"], "has no effect where allDay is true."),
    ...reject(timed && startTime === endTime, [], `A window from ${startTime} to ${endTime} never opens.`),
    ...warn(
      timed && startTime > endTime,
      ["endTime"],
      "This window closes before it opens. Harness does not document whether it then runs past midnight.",
    ),
  ];
}

function scheduleProblems(schedule: NonNullable<HarnessOrchestratorSpec["replacementSchedule"]>): Problem[] {
  const { windowType, windowDetails } = schedule;
  return [
    ...reject(windowType === "Custom" && !windowDetails, ["windowType"], "A Custom window needs windowDetails."),
    ...forbid(
      windowType === "Always" || windowType === "Never",
      schedule,
      ["windowDetails"],
      "is only for the windowType Custom.",
    ),
    ...under(["windowDetails"], windowDetails ? windowProblems(windowDetails) : []),
  ];
}

export function orchestratorProblems(spec: HarnessOrchestratorSpec): Problem[] {
  const budgets = (spec.binpacking?.disruption?.budgets ?? []).flatMap(({ schedule }, index) => {
    const fault = schedule && isLiteral(schedule.frequency) && cronFault(schedule.frequency);
    return reject(fault, [index, "schedule", "frequency"], String(fault));
  });
  return [
    ...registrationProblems(spec),
    ...under(["binpacking", "disruption", "budgets"], budgets),
    ...under(["replacementSchedule"], spec.replacementSchedule ? scheduleProblems(spec.replacementSchedule) : []),
  ];
}
