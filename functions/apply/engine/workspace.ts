import { mkdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LocalWorkspace, type Stack } from "@pulumi/pulumi/automation/index.js";
import { endpointQuery } from "../../../shared/aws/backend-url.ts";
import { kubernetesVariables } from "../../../shared/kinds/eks-cluster/unreachable.ts";
import { type Checkpoint, type Entry, entriesOf } from "../../../shared/store/checkpoint.ts";
import { PULUMI_PROJECT, pulumiStackOf } from "../../../shared/store/keys.ts";
import { cliOfVersion, stackWithoutExtraCommands } from "./sdk/unsupported.ts";
import type { Session } from "./session.ts";
import { inDependencyOrder } from "./state/edits.ts";

/** Whatever puts the CLI on PATH, such as the image, also states its version. Without that the SDK asks the CLI. */
const CLI_VERSION = process.env.LANDFALL_PULUMI_VERSION;

function secretsSettings({ settings, checkpoint }: Session): { secretsProvider: string; encryptedKey?: string } {
  return {
    secretsProvider: `awskms:///${settings.secretsKeyArn}?region=${settings.region}${endpointQuery(process.env)}`,
    // Without the stack's own data key the engine would make a new one on every run.
    encryptedKey: checkpoint?.checkpoint.latest?.secrets_providers?.state?.encryptedkey,
  };
}

/** Opens the session's Pulumi stack, making it if it has no checkpoint. */
export async function openStack(session: Session, backend: string): Promise<Stack> {
  const name = pulumiStackOf(session.job.stack);
  const workDir = join(tmpdir(), "project");
  await mkdir(workDir, { recursive: true });
  const secrets = secretsSettings(session);
  const workspace = await LocalWorkspace.create({
    workDir,
    pulumiHome: join(tmpdir(), "home"),
    pulumiCommand: CLI_VERSION ? cliOfVersion(CLI_VERSION) : undefined,
    projectSettings: { name: PULUMI_PROJECT, runtime: "nodejs" },
    secretsProvider: secrets.secretsProvider,
    stackSettings: { [name]: secrets },
    envVars: {
      PULUMI_BACKEND_URL: backend,
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      // Otherwise a refresh also asks the provider for a diff, only to label its output, and fails if that fails: as it
      // does for an ECS service whose live capacity strategy differs from its inputs.
      PULUMI_ENABLE_LEGACY_REFRESH_DIFF: "true",
      // The bucket's own versions are the backups.
      PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS: "true",
      ...(await kubernetesVariables(entriesOf(session.checkpoint), session.spec, session.aws)),
    },
  });
  return stackWithoutExtraCommands(name, workspace, session.checkpoint !== undefined);
}

/** Replaces the state's resources and clears its pending operations. The CLI checks the result before saving it. */
export async function saveEntries(stack: Stack, checkpoint: Checkpoint, entries: readonly Entry[]): Promise<void> {
  const deployment = { ...checkpoint.checkpoint.latest, resources: inDependencyOrder(entries), pending_operations: [] };
  await stack.importStack({ version: checkpoint.version, deployment });
}

/** For every operation of the engine. An abort signal that has fired already would be ignored, hence the check. */
export function commonOptions({ stopped }: Session): {
  signal: AbortSignal;
  parallel: number;
  color: "never";
  suppressProgress: boolean;
  onOutput(text: string): void;
} {
  stopped.throwIfAborted();
  return {
    signal: stopped,
    parallel: 32,
    color: "never",
    suppressProgress: true,
    onOutput: (text) => void process.stdout.write(text),
  };
}
