import type { Activity } from "@aws-sdk/client-auto-scaling";

/** A new instance profile gives the first two. The third comes with an account's first group, whose role is as new. */
const IAM_NOT_PROPAGATED =
  /Invalid IAM Instance Profile|Authentication Failure|attempting to assume role \S+\/AWSServiceRoleForAutoScaling/i;
const SHORTAGE =
  /InsufficientInstanceCapacity|UnfulfillableCapacity|no Spot capacity|not have sufficient .*capacity|not supported in your requested Availability Zone/i;

export function causeOf(activity: Activity): string {
  return (activity.StatusMessage ?? activity.Description ?? "AWS gave no reason").replace(/\.$/, "");
}

/** The zone that could not supply an instance, if that is why the activity failed. */
function shortZone(activity: Activity): string | undefined {
  const message = activity.StatusMessage ?? "";
  if (!SHORTAGE.test(message)) return undefined;
  const named = /Availability Zone[^(.]*\(([\w-]+)\)/.exec(message);
  return (named ?? /"Availability Zone"\s*:\s*"([\w-]+)"/.exec(activity.Details ?? ""))?.[1];
}

/**
 * The first of these failed activities that Auto Scaling will not get over by trying again. It does get over a new
 * instance profile or role that IAM has not spread yet, and a zone's shortage while another zone can serve. `filled`
 * says that the group has launched all of its capacity, and so has got over any shortage, also one that names no zone.
 */
export function lastingFailure(failed: Activity[], zones: string[], filled: boolean): Activity | undefined {
  const short = new Set(failed.map(shortZone));
  const othersServe = zones.some((zone) => !short.has(zone));
  return failed.find((activity) => {
    const message = activity.StatusMessage ?? "";
    const passes = filled ? SHORTAGE.test(message) : othersServe && shortZone(activity);
    return !passes && !IAM_NOT_PROPAGATED.test(message);
  });
}
