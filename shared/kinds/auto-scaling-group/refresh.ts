import {
  AutoScalingClient,
  type AutoScalingGroup,
  CancelInstanceRefreshCommand,
  type DesiredConfiguration,
  type InstanceRefresh,
  StartInstanceRefreshCommand,
} from "@aws-sdk/client-auto-scaling";
import { DescribeLaunchTemplateVersionsCommand, EC2Client } from "@aws-sdk/client-ec2";
import { cloneDeepWith, omit, retry } from "es-toolkit";
import type { Aws } from "../../aws/clients.ts";
import { isNamed, unlessMissing } from "../../aws/errors.ts";
import { LandfallError } from "../../errors.ts";
import { type GroupCheck, isPinned, isRunning, launchesAsRequested, members, outdated, startedSince } from "./check.ts";
import { describeGroups, describeRefreshes } from "./observe.ts";

type Following = Pick<GroupCheck, "refreshId" | "mustLeave">;

const BUSY = "InstanceRefreshInProgressFault";
const WHILE_BUSY = { retries: 60, delay: 2000, shouldRetry: (error: unknown): boolean => isNamed(error, BUSY) };

/** Whether a refresh that an earlier deployment started will bring instances to where this one wants them. */
async function leadsToRequested(check: GroupCheck, refresh: InstanceRefresh, aws: Aws): Promise<boolean> {
  if (check.rollingBack || !["Pending", "InProgress", "Baking"].includes(refresh.Status ?? "")) return false;
  if (refresh.DesiredConfiguration) return launchesAsRequested(check, refresh.DesiredConfiguration);
  // It does not say where it is going, but it cannot be going to a version that was made after it began.
  for (const { id, name, version } of check.templates.filter(isPinned)) {
    const template = id ? { LaunchTemplateId: id } : { LaunchTemplateName: name };
    const call = new DescribeLaunchTemplateVersionsCommand({ ...template, Versions: [version] });
    const made = (await aws.client(EC2Client).send(call)).LaunchTemplateVersions?.[0]?.CreateTime;
    if (!made || !startedSince(refresh, made.toISOString())) return false;
  }
  return true;
}

async function cancel(name: string, aws: Aws): Promise<void> {
  const call = new CancelInstanceRefreshCommand({
    AutoScalingGroupName: name,
    WaitForTransitioningInstances: false,
  });
  await unlessMissing(aws.client(AutoScalingClient).send(call), "ActiveInstanceRefreshNotFoundFault");
}

/** The group's own launch settings. AWS describes a template by both id and name, and accepts only one of them. */
function goalOf({ LaunchTemplate, MixedInstancesPolicy }: AutoScalingGroup): DesiredConfiguration {
  return cloneDeepWith({ LaunchTemplate, MixedInstancesPolicy }, (value) =>
    value?.LaunchTemplateId ? omit(value, ["LaunchTemplateName"]) : undefined,
  );
}

async function start(
  check: GroupCheck,
  group: AutoScalingGroup,
  forced: boolean,
  aws: Aws,
): Promise<string | undefined> {
  const { strategy = "Rolling", preferences } = check.refresh ?? {};
  const call = new StartInstanceRefreshCommand({
    AutoScalingGroupName: check.name,
    Strategy: strategy,
    Preferences: { ...preferences, ...(forced && { SkipMatching: false }) },
    // AWS accepts AutoRollback only with a goal.
    DesiredConfiguration: preferences?.AutoRollback ? goalOf(group) : undefined,
  });
  return (await aws.client(AutoScalingClient).send(call)).InstanceRefreshId;
}

async function refreshToFollow(check: GroupCheck, aws: Aws): Promise<Following> {
  const began = new Date(check.startedAt);
  // In this order, a refresh that ends between the two readings is not taken for one that left instances behind.
  const refreshes = await describeRefreshes(check.name, began, aws);
  const [group] = await describeGroups([check.name], aws);
  if (!group) return {};

  const own = refreshes.filter((refresh) => startedSince(refresh, check.startedAt));
  const running = refreshes.find(isRunning);
  const behind = outdated(check, group).length > 0;
  const isOlder = (group.CreatedTime ?? began) < began;
  const replacesAll = own.some((refresh) => !refresh.Preferences?.SkipMatching);
  const forced = Boolean(check.force) && isOlder && members(group).length > 0 && !replacesAll;

  if (!forced) {
    const [latest] = own;
    // One of this deployment's that failed is its verdict: starting another would hide that.
    if (latest && (latest.Status !== "Successful" || !behind)) return { refreshId: latest.InstanceRefreshId };
    if (running && (await leadsToRequested(check, running, aws)))
      return behind ? { refreshId: running.InstanceRefreshId } : {};
    if (!running && !behind) return {};
  }
  if (running && running.Status !== "Cancelling") await cancel(check.name, aws);
  // After a cancel, too: what the cancelled one was launching may not be listed yet.
  const refreshId = await start(check, group, forced, aws);
  const kept = forced ? members(group).filter((instance) => instance.ProtectedFromScaleIn) : [];
  return { refreshId, mustLeave: kept.flatMap((instance) => instance.InstanceId ?? []) };
}

/** Repeats `attempt` while a cancelled refresh is still ending. */
async function whenFree<Result>(name: string, attempt: () => Promise<Result>): Promise<Result> {
  try {
    return await retry(attempt, WHILE_BUSY);
  } catch (error) {
    if (!isNamed(error, BUSY)) throw error;
    const message = `An earlier instance refresh of ${name} was cancelled but has not ended; deploy again once it has.`;
    throw new LandfallError("ApplyFailed", message, { cause: error });
  }
}

/**
 * Sees to it that a refresh is under way wherever one is needed, and says which one to follow. The provider
 * starts one only in the update that changes the template, so a kill, a retry or a forced redeploy would get none.
 * What AWS lists decides, so calling it again starts nothing new.
 */
export function ensureRefresh(check: GroupCheck, aws: Aws): Promise<Following> {
  return whenFree(check.name, () => refreshToFollow(check, aws));
}

/**
 * Ends an earlier deployment's refresh if it has a goal, as one with `autoRollback` does. While it runs, AWS refuses
 * any change to what the group launches, so neither a rollback nor a fix could be applied.
 */
export function endBlockingRefresh(name: string, startedAt: string, aws: Aws): Promise<void> {
  return whenFree(name, async () => {
    const running = (await describeRefreshes(name, new Date(startedAt), aws)).find(isRunning);
    if (!running?.DesiredConfiguration || startedSince(running, startedAt)) return;
    if (running.Status !== "Cancelling") await cancel(name, aws);
    throw Object.assign(new Error("The refresh has not ended yet."), { name: BUSY });
  });
}
