import {
  AutoScalingClient,
  DescribeLifecycleHooksCommand,
  PutLifecycleHookCommand,
  UpdateAutoScalingGroupCommand,
} from "@aws-sdk/client-auto-scaling";
import { clamp } from "es-toolkit";
import type { Aws } from "../../aws/clients.ts";
import type { KindHealth } from "../health.ts";
import { type GroupCheck, hasOtherSizes, wasEmptied } from "./check.ts";
import { judgeGroup } from "./judge.ts";
import { describeGroups, type GroupObservation, observeGroups } from "./observe.ts";
import { ensureRefresh } from "./refresh.ts";

/** The provider adds hooks in calls of their own after the create and never reads them, so a kill could lose them. */
async function ensureHooks({ name, hooks = [] }: GroupCheck, aws: Aws): Promise<void> {
  if (hooks.length === 0) return;
  const client = aws.client(AutoScalingClient);
  const { LifecycleHooks = [] } = await client.send(new DescribeLifecycleHooksCommand({ AutoScalingGroupName: name }));
  const present = new Set(LifecycleHooks.map((hook) => hook.LifecycleHookName));
  for (const hook of hooks.filter(({ LifecycleHookName }) => !present.has(LifecycleHookName))) {
    await client.send(new PutLifecycleHookCommand({ AutoScalingGroupName: name, ...hook }));
  }
}

/** The provider sends sizes only where they differ from its state, which does not follow what others set. */
async function ensureSizes(check: GroupCheck, aws: Aws): Promise<void> {
  if (!check.sizes || !(check.sizes.min || check.resizes)) return;
  const [group] = await describeGroups([check.name], aws);
  if (!group || !(wasEmptied(check, group) || (check.resizes && hasOtherSizes(check, group)))) return;
  const { min, max, desired = clamp(group.DesiredCapacity ?? 0, min, max) } = check.sizes;
  const sizes = { MinSize: min, MaxSize: max, DesiredCapacity: desired };
  await aws
    .client(AutoScalingClient)
    .send(new UpdateAutoScalingGroupCommand({ AutoScalingGroupName: check.name, ...sizes }));
}

export const groupHealth = {
  async afterApply(check: GroupCheck, aws: Aws): Promise<GroupCheck> {
    await ensureHooks(check, aws);
    await ensureSizes(check, aws);
    return { ...check, ...(await ensureRefresh(check, aws)) };
  },
  observe: observeGroups,
  judge: judgeGroup,
} satisfies KindHealth<GroupCheck, GroupObservation>;
