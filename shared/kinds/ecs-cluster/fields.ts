import type { ecs } from "@pulumi/aws/types/input.js";
import * as z from "zod";
import { objectFor } from "../common/args.ts";
import { isLiteral } from "../common/problems.ts";
import { tagMap } from "../common/tags.ts";

export const ecsName = z.string().regex(/^[\w-]{1,255}$/, "must be 1 to 255 letters, digits, hyphens and underscores");

export const clusterReference = z
  .string()
  .regex(/^(arn:[^:]+:ecs:[^:]+:\d{12}:cluster\/)?[\w-]+$/, "must be a cluster's name or ARN")
  .default("default")
  .describe("The cluster, by name or ARN, such as `${cluster.arn}`.");

export const capacityStrategy = z
  .array(
    objectFor<ecs.ServiceCapacityProviderStrategy>()({
      capacityProvider: z
        .string()
        .min(1)
        .describe("`FARGATE`, `FARGATE_SPOT`, a provider's name, or `${group.arn}` for one of the cluster's groups."),
      weight: z.int().min(0).max(1000).default(1).describe("This provider's share of the tasks beyond the base."),
      base: z.int().min(0).max(100_000).optional().describe("How many tasks run here before the weights apply."),
    }),
  )
  .max(20, "must have at most 20 capacity providers");

export type CapacityStrategy = z.infer<typeof capacityStrategy>;

export function isFargateProvider(name: string): boolean {
  return name === "FARGATE" || name === "FARGATE_SPOT";
}

/** The text stands for a value that is not known yet, so no rule can judge it. */
export function isOpen(text: string | undefined): boolean {
  return text !== undefined && !isLiteral(text);
}

/** ECS writes tags as a list, and so does what users paste from it. */
export const ecsTags = z
  .union([
    z.record(z.string(), z.string()),
    z.array(
      z.strictObject({
        key: z.string().describe("The tag's key."),
        value: z.string().default("").describe("The tag's value."),
      }),
    ),
  ])
  .optional()
  .describe("Tags, as a map or as ECS's list. They are added to the spec's tags, and win where a key is the same.");

export function ecsTagMap(
  tags: Record<string, string> | { key?: string; value?: string }[] = {},
): Record<string, string> {
  return Array.isArray(tags) ? tagMap(tags.map(({ key, value }) => ({ Key: key, Value: value }))) : tags;
}

/** The last segment of a cluster's or a service's ARN. A name stays as it is. */
export function nameIn(nameOrArn: string): string {
  return nameOrArn.slice(nameOrArn.lastIndexOf("/") + 1);
}
