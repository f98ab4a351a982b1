import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { down, up } from "../../local/cloud.ts";
import type { Status } from "../../shared/contract/record.ts";
import { packagePath } from "../../shared/paths.ts";
import { type Pace, watch } from "../follow.ts";
import { Installation } from "../installation.ts";
import { interruption } from "../interrupt.ts";
import { print } from "../output.ts";
import { startProgress } from "../progress.ts";
import { uploadSpec } from "../upload.ts";

const EXAMPLE = "examples/hello.yaml";

const ACTS: { title: string; image: string; expected: Status }[] = [
  { title: `Deploy ${EXAMPLE}`, image: "nginx:1.27", expected: "SUCCEEDED" },
  { title: "Change its image", image: "nginx:1.28", expected: "SUCCEEDED" },
  { title: "Deploy an image that crashes", image: "nginx:crash", expected: "ROLLED_BACK" },
];

async function startCloud(dir: string, signal: AbortSignal): Promise<Installation> {
  using progress = startProgress(process.stdout);
  progress.show(["Starting a local cloud and installing Landfall in it. Nothing reaches AWS."]);
  const { env, endpoint } = await up({ dir, signal });
  progress.show([`It is ready at ${endpoint}.`]);
  // A profile or a service's own endpoint in the user's shell would win over the local cloud's settings.
  for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) delete process.env[name];
  return new Installation(Object.assign(process.env, env));
}

async function perform(installation: Installation, signal: AbortSignal): Promise<void> {
  const example = await readFile(packagePath(EXAMPLE), "utf8");
  const pace: Pace = { now: Date.now, sleep: (milliseconds) => sleep(milliseconds, undefined, { signal }) };
  for (const [index, { title, image, expected }] of ACTS.entries()) {
    print("", `${index + 1} of ${ACTS.length}. ${title}: ${image}`);
    const ticket = await uploadSpec(installation, "hello", example.replace(/(?<=image: ).*/, image));
    const record = await watch(installation, ticket, `Uploaded ${ticket.spec?.key}.`, { pace });
    if (record?.status !== expected) throw new Error(`That should have ended in ${expected}, not ${record?.status}.`);
  }
}

export async function demo(): Promise<void> {
  const signal = interruption();
  const dir = await mkdtemp(join(tmpdir(), "landfall-demo-"));
  try {
    await perform(await startCloud(dir, signal), signal);
  } catch (error) {
    if (signal.aborted) throw new Error("The demo was interrupted.");
    print("", `The local cloud's logs are kept in ${join(dir, "logs")}.`);
    throw error;
  } finally {
    await down(dir);
    if (signal.aborted) await rm(dir, { recursive: true, force: true });
  }
  await rm(dir, { recursive: true, force: true });
  print(
    "",
    'Each result was the expected one, and the cloud has stopped. To try your own spec: "bin/landfall local up".',
  );
}
