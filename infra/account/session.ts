import { readFile } from "node:fs/promises";
import { S3Client } from "@aws-sdk/client-s3";
import { GetCallerIdentityCommand, STSClient } from "@aws-sdk/client-sts";
import * as z from "zod";
import { type Aws, connect } from "../../shared/aws/clients.ts";
import { messageOf } from "../../shared/errors.ts";
import { InstallError } from "../errors.ts";
import { type Layout, layoutOf } from "../layout.ts";
import { type InstallSettings, installSettings, NO_REGION } from "../settings.ts";
import { InstallBucket } from "./install-bucket.ts";
import { readSettingsFile } from "./settings-file.ts";

/** How the user says which install is meant. */
export interface Choice {
  /** The path of a settings file. */
  settings?: string;
  name?: string;
  /** The credentials are a target account's, and only that account's part is meant. */
  targetAccount?: boolean;
}

/** An install, and checked credentials for the account that is to be changed. */
export interface Session {
  aws: Aws;
  accountId: string;
  layout: Layout;
  bucket: InstallBucket;
  /** The settings of the last install here, if there was one. */
  previous: InstallSettings | undefined;
}

/** Changes nothing. `otherProblems` are reported together with missing credentials or a missing region. */
export async function openSession(choice: Choice, otherProblems: string[] = []): Promise<Session> {
  const defaultRegion = await new STSClient().config.region().catch(() => undefined);
  const given = await givenSettings(choice, defaultRegion);
  const aws = connect({ region: given?.region ?? "us-east-1" });
  const sts = aws.client(STSClient);
  // With no region it is still worth saying whether credentials exist, but there is nowhere to try them.
  const caller = await (given
    ? sts.send(new GetCallerIdentityCommand())
    : sts.config.credentials().then(() => undefined)
  ).catch((error) => `Cannot use your AWS credentials (${messageOf(error)}). Sign in, or set AWS_PROFILE.`);
  const problems = [...(typeof caller === "string" ? [caller] : []), ...(given ? [] : [NO_REGION]), ...otherProblems];
  if (problems.length > 0 || !given || typeof caller !== "object") throw new InstallError(problems.join("\n"));

  const [, partition = "", , , accountId = ""] = (caller.Arn ?? "").split(":");
  const asGiven = layoutOf(given, partition, given.account ?? accountId);
  checkAccount(asGiven, accountId, choice.targetAccount ?? false);
  const bucket = new InstallBucket(aws.client(S3Client), asGiven, accountId);
  const previous = await bucket.readSettings();
  // Without a file, an upgrade keeps its settings: going back to the defaults would remove targets.
  const layout = previous && !choice.settings ? layoutOf(previous, partition, asGiven.accountId) : asGiven;
  return { aws, accountId, layout, bucket, previous };
}

async function givenSettings(
  { settings: file, name }: Choice,
  region: string | undefined,
): Promise<InstallSettings | undefined> {
  if (file !== undefined) {
    const bytes = await readFile(file).catch((error) => {
      throw new InstallError(`Cannot read the settings file: ${messageOf(error)}`);
    });
    return readSettingsFile(file, bytes, region);
  }
  if (region === undefined) return undefined;
  const { data, error } = installSettings.safeParse({ name, region });
  if (error) throw new InstallError(z.prettifyError(error));
  return data;
}

function checkAccount(layout: Layout, accountId: string, targetAccount: boolean): void {
  const refuse = (why: string): never => {
    throw new InstallError(`These credentials are for account ${accountId}, ${why}`);
  };
  if (!targetAccount) {
    if (accountId === layout.accountId) return;
    refuse(`but the settings put Landfall in ${layout.accountId}. For a target's account, add --target-account.`);
  }
  if (accountId === layout.accountId) {
    refuse("and --target-account needs a settings file whose top-level `account` is another one: Landfall's own.");
  }
  const target = layout.targets.find((each) => each.accountId === accountId);
  if (!target) refuse("and no target in the settings has that account.");
  if (target?.installRoleArn)
    refuse("which has an installRoleArn, so the install in Landfall's own account covers it.");
}
