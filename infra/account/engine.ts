import { STSClient } from "@aws-sdk/client-sts";
import { CommandError, ConcurrentUpdateError } from "@pulumi/pulumi/automation/index.js";
import { backendUrl } from "../../shared/aws/backend-url.ts";
import { InstallError } from "../errors.ts";
import { cachedDownload } from "../image/publish.ts";
import type { InstallRequest } from "../install.ts";
import { shippedCli } from "./cli.ts";
import type { Session } from "./session.ts";

export interface EngineOptions {
  unlock?: boolean;
  onOutput: (text: string) => void;
}

/** Gives Pulumi the very credentials that were checked: its backend and its provider each read profiles their own way. */
export async function requestFor(
  session: Session,
  { unlock, onOutput }: EngineOptions,
  imageUri: string,
): Promise<InstallRequest> {
  const { aws, accountId, layout, bucket } = session;
  const credentials = await aws.client(STSClient).config.credentials({ forceRefresh: true });
  return {
    settings: layout.settings,
    accountId,
    partition: layout.partition,
    imageUri,
    backendUrl: backendUrl(bucket.name, layout.region, process.env),
    env: {
      AWS_PROFILE: undefined,
      AWS_REGION: layout.region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_SESSION_TOKEN: credentials.sessionToken,
    },
    // An emulator comes with the CLI on PATH and the adapter, for machines that can download neither.
    cli: process.env.AWS_ENDPOINT_URL ? undefined : await shippedCli(cachedDownload((line) => onOutput(`${line}\n`))),
    unlock,
    onOutput,
  };
}

/** The SDK's errors repeat all that Pulumi printed, which the user has just seen. */
export function explainEngineError(error: unknown): never {
  if (error instanceof ConcurrentUpdateError) {
    throw new InstallError("Another install is running, or one was killed. If none is running, add --unlock.");
  }
  if (!(error instanceof CommandError)) throw error;
  const causes = new Set(
    error.message.match(/^\s*(stderr: )?error: .*$/gm)?.map((line) => line.replace(/^.*?error: /, "")),
  );
  if (causes.size === 0) throw error;
  throw new InstallError(
    ["Pulumi stopped. Mend the cause and run this again, which carries on from here:", ...causes].join("\n"),
  );
}
