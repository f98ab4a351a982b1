import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ECRClient } from "@aws-sdk/client-ecr";
import { canReserve, checkDeployedStacks, checkLimits } from "../../infra/account/checks.ts";
import { explainEngineError, requestFor } from "../../infra/account/engine.ts";
import { awaitFirstResult } from "../../infra/account/readiness.ts";
import { type Choice, openSession, type Session } from "../../infra/account/session.ts";
import { dockerProblem } from "../../infra/image/docker.ts";
import { cachedDownload, publishImage } from "../../infra/image/publish.ts";
import { Repository } from "../../infra/image/repository.ts";
import { imageTag, stageImage } from "../../infra/image/stage.ts";
import { type InstallRequest, installLandfall, PROJECT, previewLandfall } from "../../infra/install.ts";
import type { Layout } from "../../infra/layout.ts";
import type { Installed } from "../../infra/program.ts";
import type { InstallSettings } from "../../infra/settings.ts";
import { complain, type JsonOption, print, printable, printJson } from "../output.ts";

export interface InstallOptions extends Choice, JsonOption {
  preview?: boolean;
  /** An image that was built elsewhere. */
  image?: string;
  /** Only write the image's build context into this folder. */
  stage?: string;
  unlock?: boolean;
}

export function showEngineOutput(text: string): void {
  process.stderr.write(printable(text));
}

export async function install(options: InstallOptions): Promise<void> {
  if (options.stage !== undefined) {
    await stageImage(options.stage, cachedDownload(complain));
    return options.json
      ? printJson({ folder: options.stage, tag: imageTag() })
      : print(`Staged image ${imageTag()} in ${options.stage}.`);
  }
  const builds = options.image === undefined && !options.targetAccount;
  const docker = builds && !options.preview ? dockerProblem() : undefined;
  const session = await openSession(options, docker ? [docker] : []);
  const { aws, layout, bucket } = session;
  checkLimits(layout);
  if (!options.targetAccount) await checkDeployedStacks(session);
  const settings = options.targetAccount ? layout.settings : await withAffordableConcurrency(session);
  const repository = new Repository(aws.client(ECRClient), layout);
  const request = async (imageUri = ""): Promise<InstallRequest> => ({
    ...(await requestFor(session, { unlock: options.unlock, onOutput: showEngineOutput }, imageUri)),
    settings,
  });

  if (options.preview) {
    const imageUri = builds ? `${(await repository.uri()) ?? "new-repository"}:${imageTag()}` : options.image;
    return preview(session, await request(imageUri), options);
  }

  complain(`Installing ${layout.base} in account ${session.accountId}, region ${layout.region}.`);
  await bucket.ensure();
  await bucket.writeSettings(layout.settings);
  const imageUri = builds ? await publishImage(repository, imageTag(), complain) : options.image;
  const installed = await installLandfall(await request(imageUri)).catch(explainEngineError);
  await bucket.keepVersions();
  if (builds) await repository.keepOnly(imageTag());
  if (!options.targetAccount) await awaitFirstResult(aws, layout, complain);

  if (options.json) printJson(installed);
  else if (options.targetAccount) print(`Account ${session.accountId} is ready for deployments.`);
  else print(...exportLines(layout, installed));
  if (options.targetAccount) return;
  if (!session.previous) complain("AWS advises giving new versioned buckets 15 minutes before you rely on them.");
  complain(...accountsLeft(layout));
}

async function withAffordableConcurrency({ aws, layout }: Session): Promise<InstallSettings> {
  const { settings } = layout;
  const { concurrency } = settings.apply;
  if (concurrency === null || (await canReserve(aws, layout, concurrency))) return settings;
  complain(
    `This account's Lambda quota is too small to reserve ${concurrency} executions, so the quota itself caps deployments.`,
    "Once AWS has raised it, run this again.",
  );
  return { ...settings, apply: { ...settings.apply, concurrency: null } };
}

/** Pulumi needs a stack to preview. Where there is none yet, it gets one in a temporary folder. */
async function preview({ bucket, layout }: Session, request: InstallRequest, { json }: JsonOption): Promise<void> {
  const exists = await bucket.holds(`.pulumi/stacks/${PROJECT}/${layout.install}.json`);
  const folder = await mkdtemp(join(tmpdir(), "landfall-preview-"));
  try {
    const backendUrl = exists ? request.backendUrl : `file://${folder}`;
    const changes = await previewLandfall({ ...request, backendUrl }).catch(explainEngineError);
    const counts = Object.entries(changes).map(([operation, count]) => `${operation} ${count}`);
    if (json) printJson({ changes });
    else print(`An install would: ${counts.join(", ")}. Nothing was changed.`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function exportLines({ region }: Layout, installed: Installed): string[] {
  return [
    "# Landfall is installed. With these, the other commands use it:",
    `export AWS_REGION=${region}`,
    `export LANDFALL_SPEC_BUCKET=${installed.specBucket}`,
    `export LANDFALL_STATE_BUCKET=${installed.stateBucket}`,
    `export LANDFALL_EVENT_BUS=${installed.eventBus}`,
    `export LANDFALL_STATE_MACHINE=${installed.stateMachineArn}`,
  ];
}

function accountsLeft({ targets, accountId: home }: Layout): string[] {
  const apart = targets.filter(({ accountId, installRoleArn }) => accountId !== home && !installRoleArn);
  return [...new Set(apart.map(({ accountId }) => accountId))].map(
    (account) =>
      `Now run \`landfall install --settings FILE --target-account\` with credentials for account ${account}.`,
  );
}
