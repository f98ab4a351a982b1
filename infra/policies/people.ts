import { allow, type Statement } from "../../functions/access.ts";
import type { Layout, TargetLayout } from "../layout.ts";
import { deny } from "./document.ts";

const READABLE = ["stacks", "records", "logs", "plans"];

/** Lets someone run `status`, `history` and `logs` for the stacks under a prefix. */
export function viewerStatements(layout: Layout, prefix = ""): Statement[] {
  const state = layout.bucketArn(layout.stateBucket);
  return [
    allow(["s3:ListBucket"], [state]),
    allow(
      ["s3:GetObject"],
      READABLE.map((folder) => `${state}/${folder}/${prefix}*`),
    ),
    allow(["states:ListExecutions"], [layout.stateMachineArn]),
    allow(
      ["states:DescribeExecution", "states:GetExecutionHistory"],
      [layout.arn("states", `execution:${layout.base}:*`)],
    ),
  ];
}

/** Lets someone deploy, plan, roll back and destroy the stacks of one target, and no others. */
export function uploaderStatements(layout: Layout, { prefix }: TargetLayout): Statement[] {
  const specs = layout.bucketArn(layout.specBucket);
  const keysOf = (start: string): string[] => [`${specs}/specs/${start}*`, `${specs}/plans/${start}*`];
  const nested = layout.targets.filter((other) => other.prefix !== prefix && other.prefix.startsWith(prefix));
  const actions = ["s3:PutObject", "s3:GetObject", "s3:GetObjectVersion", "s3:DeleteObject"];
  const write = allow(actions, keysOf(prefix));
  return [
    write,
    ...(nested.length > 0
      ? [
          deny(
            actions,
            nested.flatMap((other) => keysOf(other.prefix)),
          ),
        ]
      : []),
    allow(["s3:ListBucket", "s3:ListBucketVersions"], [specs]),
    ...viewerStatements(layout, prefix),
  ];
}
