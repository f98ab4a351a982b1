import type { Addon, Cluster, FargateProfile, Nodegroup } from "@aws-sdk/client-eks";
import { compact, sumBy, zip } from "es-toolkit";
import pluralize from "pluralize";
import { judgeGroup } from "../auto-scaling-group/judge.ts";
import { type Clock, type Verdict, worst } from "../health.ts";
import type { AddonCheck, ClusterCheck, ClusterObservation, ManagedGroupCheck } from "./check.ts";
import { minorOf } from "./layout.ts";
import { hasFailed, inAwsWords, updateStory } from "./updates.ts";

interface Live {
  status?: string;
  health?: { issues?: { code?: string; message?: string; resourceIds?: string[] }[] };
}

const SETTLING = ["CREATING", "PENDING", "UPDATING"];
/** Pods are missing while nodes join or are replaced, and EKS retries after faults of its own. */
const PASSING_ISSUES = ["InsufficientNumberOfReplicas", "InternalFailure"];

/** What is wrong with the status or the health of anything in EKS, if anything is. */
function trouble(subject: string, live: Live | undefined): Verdict | undefined {
  if (!live) return { status: "pending", message: `${subject} is not visible yet` };
  const { status = "", health: { issues = [] } = {} } = live;
  if (status === "ACTIVE" && issues.length === 0) return undefined;
  if (SETTLING.includes(status)) {
    return {
      status: "pending",
      message: `${subject} is ${status}${issues.length > 0 ? `: ${inAwsWords(issues)}` : ""}`,
    };
  }
  const passing =
    ["ACTIVE", "DEGRADED"].includes(status) && issues.every(({ code = "" }) => PASSING_ISSUES.includes(code));
  const state = status === "ACTIVE" ? `ACTIVE with ${pluralize("health issue", issues.length, true)}` : status;
  return { status: passing ? "pending" : "failed", message: `${subject} is ${state}: ${inAwsWords(issues)}` };
}

function mismatch(subject: string, what: string, live?: string, wanted?: string): Verdict | undefined {
  if (wanted === undefined || live === wanted) return undefined;
  // Waiting cannot help there: a version only rises.
  const status = minorOf(live) > minorOf(wanted) ? "failed" : "pending";
  return { status, message: `${subject} runs ${what} ${live}, not ${wanted}` };
}

function healthy(message: string): Verdict {
  return { status: "healthy", message };
}

function judgeControlPlane({ name, version }: ClusterCheck, live: Cluster | undefined): Verdict {
  const subject = `cluster ${name}`;
  return (
    trouble(subject, live) ??
    mismatch(subject, "Kubernetes", live?.version, version) ??
    healthy(`${subject} runs Kubernetes ${live?.version}`)
  );
}

function judgeSize(subject: string, { minSize = 0 }: ManagedGroupCheck, live: Nodegroup | undefined): Verdict {
  const desired = live?.scalingConfig?.desiredSize;
  const state = `${subject} is ACTIVE with a desired size of ${desired}`;
  if (desired !== 0) return healthy(state);
  // No autoscaler goes below the minimum, so someone has lowered that, and waiting cannot help.
  return minSize > 0
    ? { status: "failed", message: `${state}, below the spec's minimum of ${minSize}` }
    : healthy(`${state}, so no node was verified`);
}

function judgeManaged(check: ManagedGroupCheck, live: Nodegroup | undefined): Verdict {
  const subject = `node group ${check.name}`;
  return (
    trouble(subject, live) ??
    mismatch(subject, "Kubernetes", live?.version, check.version) ??
    mismatch(subject, "release", live?.releaseVersion, check.releaseVersion) ??
    mismatch(subject, "launch template version", live?.launchTemplate?.version, check.templateVersion) ??
    judgeSize(subject, check, live)
  );
}

function judgeProfile(name: string, live: FargateProfile | undefined): Verdict {
  return trouble(`Fargate profile ${name}`, live) ?? healthy(`Fargate profile ${name} is ACTIVE`);
}

function lacksOnlyNodes(live: Addon | undefined): boolean {
  const issues = live?.health?.issues ?? [];
  return (
    live?.status === "DEGRADED" &&
    issues.length > 0 &&
    issues.every(({ code }) => code === "InsufficientNumberOfReplicas")
  );
}

function judgeAddon({ name, version }: AddonCheck, live: Addon | undefined, withoutNodes: boolean): Verdict {
  const subject = `add-on ${name}`;
  const idle = withoutNodes && lacksOnlyNodes(live);
  return (
    (idle ? undefined : trouble(subject, live)) ??
    mismatch(subject, "version", live?.addonVersion, version) ??
    healthy(idle ? `${subject} was not verified, as the spec asks for no nodes` : `${subject} runs ${version}`)
  );
}

/** A cluster reads ACTIVE before an update starts and after one has failed, so only the update itself tells. */
function judgeUpdates({ updates = [] }: ClusterCheck, seen: ClusterObservation): Verdict[] {
  return compact(
    updates.map(({ subject, id }, index): Verdict | undefined => {
      const update = seen.updates[index];
      if (!update) return { status: "pending", message: `update ${id} is not visible` };
      if (update.status === "Successful") return undefined;
      return { status: hasFailed(update) ? "failed" : "pending", message: updateStory(subject, update) };
    }),
  );
}

export function judgeCluster(
  check: ClusterCheck,
  seen: ClusterObservation,
  clock: Clock,
): Verdict & { check: ClusterCheck } {
  const groups = zip(check.selfManagedGroups, seen.selfManagedGroups).map(([group, observation]) => {
    const { status, message, capacity, check: remembered = group } = judgeGroup(group, observation, clock);
    return { status, message: `node group ${group.name}: ${message}`, capacity, remembered };
  });
  const verdicts: Verdict[] = [
    ...judgeUpdates(check, seen),
    judgeControlPlane(check, seen.cluster),
    ...check.managedGroups.map((group, index) => judgeManaged(group, seen.managedGroups[index])),
    ...groups,
    ...check.fargateProfiles.map((name, index) => judgeProfile(name, seen.fargateProfiles[index])),
    ...check.addons.map((addon, index) => judgeAddon(addon, seen.addons[index], check.withoutNodes)),
  ];
  const sum = (part: "serving" | "wanted"): number => sumBy(groups, ({ capacity }) => capacity?.[part] ?? 0);
  const onlyCountsDiffer = verdicts.every(({ status, capacity }) => status === "healthy" || capacity);
  const hasCapacity = onlyCountsDiffer && sum("wanted") > 0;
  const verdict = {
    ...worst(verdicts),
    ...(hasCapacity && { capacity: { serving: sum("serving"), wanted: sum("wanted") } }),
  };
  // A later look at this deployment is about the present, when EKS may no longer list its updates.
  const updates = check.updates?.filter((_, index) => seen.updates[index]?.status !== "Successful");
  return { ...verdict, check: { ...check, updates, selfManagedGroups: groups.map(({ remembered }) => remembered) } };
}
