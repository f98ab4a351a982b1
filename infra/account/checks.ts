import { GetAccountSettingsCommand, GetFunctionConcurrencyCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { S3Client } from "@aws-sdk/client-s3";
import { ListExecutionsCommand, SFNClient } from "@aws-sdk/client-sfn";
import type { Aws } from "../../shared/aws/clients.ts";
import { unlessMissing } from "../../shared/aws/errors.ts";
import { readAllHeads } from "../../shared/store/history.ts";
import type { StackHead } from "../../shared/store/stack-head.ts";
import { Store } from "../../shared/store/store.ts";
import { InstallError } from "../errors.ts";
import {
  ENVIRONMENT_LIMIT,
  environmentSize,
  functionSettings,
  type Layout,
  layoutOf,
  samePlace,
  targetFor,
} from "../layout.ts";
import { boundaryStatements } from "../policies/boundary.ts";
import { documentOf, MANAGED_POLICY_LIMIT } from "../policies/document.ts";
import { bucketExists } from "./install-bucket.ts";
import type { Session } from "./session.ts";

/** Lambda refuses a reservation that leaves the rest of the account less than this. */
const UNRESERVED_MINIMUM = 100;

/** Refuses settings that AWS would refuse halfway through the install. */
export function checkLimits(layout: Layout): void {
  const keyArn = layout.arn("kms", `key/${"0".repeat(36)}`);
  const size = environmentSize(functionSettings(layout, keyArn));
  if (size > ENVIRONMENT_LIMIT) {
    throw new InstallError(
      `${layout.targets.length} targets take ${size} bytes, and Lambda gives a function's settings ${ENVIRONMENT_LIMIT}. ` +
        "Move some of them to a second install with another name.",
    );
  }
  for (const target of layout.targets) {
    const excess = documentOf(boundaryStatements(layout.partition, target)).length - MANAGED_POLICY_LIMIT;
    if (excess <= 0) continue;
    throw new InstallError(
      `The workloadActions of the target "${target.prefix}" are ${excess} characters too long for an IAM policy. ` +
        "Shorten them with wildcards, such as textract:Get*.",
    );
  }
}

/** The deployed stacks that would belong to another target, or to none. Its roles could not manage them. */
export function strandedStacks(
  heads: Pick<StackHead, "stack" | "place">[],
  before: Layout | undefined,
  after: Layout,
): string[] {
  return heads.flatMap(({ stack, place }) => {
    if (!place) return [];
    const [old, next] = [before, after].map((layout) => layout && targetFor(layout, stack));
    const stays = next && samePlace(next, place) && (!old || old.prefix === next.prefix);
    return stays ? [] : [stack];
  });
}

export async function checkDeployedStacks({ aws, layout, previous }: Session): Promise<void> {
  const s3 = aws.client(S3Client);
  if (!(await bucketExists(s3, layout.stateBucket, layout.accountId))) return;
  const before = previous && layoutOf(previous, layout.partition, layout.accountId);
  const stranded = strandedStacks(await readAllHeads(new Store(s3, layout.stateBucket)), before, layout);
  if (stranded.length === 0) return;
  throw new InstallError(
    `These settings would change the target of deployed stacks: ${stranded.join(", ")}. ` +
      "Keep their target as it is, or destroy them first.",
  );
}

/** A new account may have as few as 10 concurrent executions in all, and then none can be reserved. */
export async function canReserve(aws: Aws, layout: Layout, wanted: number): Promise<boolean> {
  const lambda = aws.client(LambdaClient);
  const own = new GetFunctionConcurrencyCommand({ FunctionName: `${layout.base}-apply` });
  const [{ AccountLimit }, current] = await Promise.all([
    lambda.send(new GetAccountSettingsCommand()),
    unlessMissing(lambda.send(own), "ResourceNotFoundException"),
  ]);
  const free = (AccountLimit?.UnreservedConcurrentExecutions ?? 0) + (current?.ReservedConcurrentExecutions ?? 0);
  return free - wanted >= UNRESERVED_MINIMUM;
}

export async function checkIdle({ aws, layout }: Session): Promise<void> {
  const list = new ListExecutionsCommand({ stateMachineArn: layout.stateMachineArn, statusFilter: "RUNNING" });
  const { executions = [] } = (await unlessMissing(aws.client(SFNClient).send(list), "StateMachineDoesNotExist")) ?? {};
  if (executions.length === 0) return;
  const names = executions.map(({ name }) => name).join(", ");
  throw new InstallError(`Deployments are running: ${names}. Wait for them, or end them with \`landfall cancel\`.`);
}
