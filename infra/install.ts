import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LocalWorkspace, type OpMap, type PulumiCommand, type Stack } from "@pulumi/pulumi/automation/index.js";
import { mapValues } from "es-toolkit";
import { layoutOf } from "./layout.ts";
import { type Installed, program } from "./program.ts";
import type { InstallSettings } from "./settings.ts";

/** The provider mostly waits, so everything that can start does. */
const PARALLEL = 64;
export const PROJECT = "landfall-install";

export interface InstallRequest {
  settings: InstallSettings;
  /** The account that the credentials in `env` belong to. */
  accountId: string;
  partition: string;
  /** The apply function's image. */
  imageUri: string;
  /** Where Pulumi keeps the state of the install itself. */
  backendUrl: string;
  env: NodeJS.ProcessEnv;
  /** Left out, it is the one on PATH. */
  cli?: PulumiCommand;
  /** Clear the lock that an interrupted install left. */
  unlock?: boolean;
  onOutput?: (text: string) => void;
}

/** Installs Landfall, or upgrades it. */
export function installLandfall(request: InstallRequest): Promise<Installed> {
  return withStack(request, false, async (stack, options) => {
    const { outputs } = await stack.up(options);
    return mapValues(outputs, ({ value }) => value) as unknown as Installed;
  });
}

export function previewLandfall(request: InstallRequest): Promise<OpMap> {
  return withStack(
    request,
    false,
    async (stack, options) => (await stack.preview({ ...options, diff: true })).changeSummary,
  );
}

/** Leaves the buckets, the key and the boundaries in the install's state, so that a later install carries on with them. */
export async function uninstallLandfall(request: InstallRequest): Promise<void> {
  await withStack(request, true, (stack, options) => stack.up(options));
}

interface RunOptions {
  program: () => Promise<object>;
  refresh: boolean;
  parallel: number;
  color: "never";
  onOutput: InstallRequest["onOutput"];
}

async function withStack<Result>(
  { settings, accountId, partition, imageUri, backendUrl, env, cli, unlock, onOutput }: InstallRequest,
  keptOnly: boolean,
  run: (stack: Stack, options: RunOptions) => Promise<Result>,
): Promise<Result> {
  const layout = layoutOf(settings, partition, settings.account ?? accountId);
  const workDir = await mkdtemp(join(tmpdir(), "landfall-install-"));
  const declare = async (): Promise<object> => program({ layout, accountId, imageUri, workDir, keptOnly });
  try {
    const stack = await LocalWorkspace.createOrSelectStack(
      { projectName: PROJECT, stackName: layout.install, program: declare },
      {
        workDir,
        pulumiCommand: cli,
        envVars: {
          ...(env as Record<string, string>),
          PULUMI_BACKEND_URL: backendUrl,
          // This state holds no secret, but Pulumi insists on a passphrase.
          PULUMI_CONFIG_PASSPHRASE: "",
          PULUMI_SKIP_UPDATE_CHECK: "true",
        },
      },
    );
    if (unlock) await stack.cancel();
    // The refresh makes a second run put back whatever was deleted or edited by hand.
    return await run(stack, { program: declare, refresh: true, parallel: PARALLEL, color: "never", onOutput });
  } finally {
    await rm(workDir, { recursive: true, force: true });
  }
}
