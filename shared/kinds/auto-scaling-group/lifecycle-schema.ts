import type { autoscaling } from "@pulumi/aws/types/input.js";
import * as z from "zod";
import { objectFor } from "../common/args.ts";

const seconds = z.int().min(0);
const arn = z.string().startsWith("arn:");

const preferences = objectFor<
  autoscaling.GroupInstanceRefreshPreferences,
  never,
  "instanceWarmup" | "checkpointDelay"
>()({
  minHealthyPercentage: z
    .int()
    .min(0)
    .max(100)
    .optional()
    .describe("The share of capacity that stays in service. Left out, it is the maintenance policy's, or 90."),
  maxHealthyPercentage: z
    .int()
    .min(100)
    .max(200)
    .optional()
    .describe("How far capacity may grow meanwhile. Left out, it is the maintenance policy's, or 100."),
  instanceWarmup: seconds
    .optional()
    .describe("Seconds before a new instance counts as ready. Left out, it is the group's warm-up or grace period."),
  checkpointPercentages: z
    .array(z.int().min(1).max(100))
    .min(1)
    .optional()
    .describe("Pause when these shares are done. They rise, and end with 100."),
  checkpointDelay: seconds
    .max(172_800)
    .optional()
    .describe("Seconds of each pause; an hour if left out. `rollout.timeout` must allow for them."),
  skipMatching: z
    .boolean()
    .optional()
    .describe(
      "Leave alone instances that already match. Left out, it is on for an inline template without `triggers` or `instanceRequirements`.",
    ),
  autoRollback: z
    .boolean()
    .optional()
    .describe("Have AWS undo a refresh that fails. Landfall's own rollback does not need it."),
  alarmSpecification: objectFor<autoscaling.GroupInstanceRefreshPreferencesAlarmSpecification>()({
    alarms: z.array(z.string().min(1)).max(10).describe("Names of CloudWatch alarms."),
  })
    .optional()
    .describe("Alarms that fail the refresh."),
  scaleInProtectedInstances: z
    .enum(["Refresh", "Ignore", "Wait"])
    .optional()
    .describe(
      "What to do with protected instances. Left out, it is `Refresh` for an ECS cluster's capacity, else `Ignore`, and the deployment waits for them.",
    ),
  standbyInstances: z
    .enum(["Terminate", "Ignore", "Wait"])
    .optional()
    .describe("What to do with instances on standby; `Ignore` if left out."),
});

export const instanceRefresh = objectFor<autoscaling.GroupInstanceRefresh, never, "preferences">()({
  strategy: z.enum(["Rolling"]).default("Rolling").describe("Instances are replaced a few at a time."),
  preferences: preferences.optional().describe("How fast and how carefully."),
  triggers: z
    .array(z.string().min(1))
    .optional()
    .describe("Other fields of the group whose change also replaces instances, such as `tags`."),
});

export const lifecycleHook = objectFor<autoscaling.GroupInitialLifecycleHook>()({
  name: z
    .string()
    .max(255)
    .regex(/^[\w/-]+$/, "may hold only letters, digits and -_/")
    .describe("The hook's name."),
  lifecycleTransition: z
    .enum(["autoscaling:EC2_INSTANCE_LAUNCHING", "autoscaling:EC2_INSTANCE_TERMINATING"])
    .describe("When an instance is held."),
  heartbeatTimeout: z.int().min(30).max(7200).optional().describe("Seconds for which it is held; an hour if left out."),
  defaultResult: z
    .enum(["CONTINUE", "ABANDON"])
    .optional()
    .describe("What happens when that time is up; `ABANDON` if left out."),
  notificationTargetArn: arn.optional().describe("An SNS topic or SQS queue to tell."),
  roleArn: arn.optional().describe("The role that lets Auto Scaling tell it."),
  notificationMetadata: z.string().min(1).max(4000).optional().describe("Text to add to each message."),
});

export const instanceMaintenancePolicy = objectFor<autoscaling.GroupInstanceMaintenancePolicy>()({
  minHealthyPercentage: z
    .int()
    .min(-1)
    .max(100)
    .describe("The share of capacity that stays in service, or -1 for no policy."),
  maxHealthyPercentage: z
    .int()
    .refine((share) => share === -1 || (share >= 100 && share <= 200), "must be from 100 to 200, or -1")
    .describe("How far capacity may grow meanwhile, or -1 for no policy."),
});

export const instanceLifecyclePolicy = objectFor<autoscaling.GroupInstanceLifecyclePolicy>()({
  retentionTriggers: objectFor<autoscaling.GroupInstanceLifecyclePolicyRetentionTriggers>()({
    terminateHookAbandon: z
      .enum(["retain", "terminate"])
      .optional()
      .describe("What happens when a termination hook is abandoned."),
  })
    .optional()
    .describe("The events after which an instance can be kept."),
});

export const warmPool = objectFor<autoscaling.GroupWarmPool>()({
  poolState: z
    .enum(["Stopped", "Running", "Hibernated"])
    .optional()
    .describe("How instances wait; `Stopped` if left out."),
  minSize: z.int().min(0).optional().describe("The fewest instances in the pool."),
  maxGroupPreparedCapacity: z
    .int()
    .min(-1)
    .optional()
    .describe("The most instances in the group and the pool together; `maxSize` if left out."),
  instanceReusePolicy: objectFor<autoscaling.GroupWarmPoolInstanceReusePolicy>()({
    reuseOnScaleIn: z.boolean().optional().describe("Return them to the pool."),
  })
    .optional()
    .describe("What becomes of instances when the group shrinks."),
});
