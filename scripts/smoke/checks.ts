import { AutoScalingClient, DescribeInstanceRefreshesCommand } from "@aws-sdk/client-auto-scaling";
import { RedriveExecutionCommand, SFNClient, StopExecutionCommand } from "@aws-sdk/client-sfn";
import type { PlanResult } from "../../shared/contract/plan.ts";
import type { DeploymentRecord, Status } from "../../shared/contract/record.ts";
import { deploymentIdOf } from "../../shared/contract/request.ts";
import { type Site, until } from "./site.ts";

/** What a real account and the local cloud bring about in different ways. */
export interface Means {
  /** Two that run, one that runs and then exits, and one that never starts. */
  containers: Record<"first" | "second" | "exiting" | "broken", object>;
  /** Until it is disposed of, the apply function runs out of time in the middle of this stack's apply. */
  shortenSlices(site: Site, stack: string): Promise<AsyncDisposable>;
}

interface Scene extends Means {
  site: Site;
  stack: string;
  signal: AbortSignal;
}

export interface Check {
  title: string;
  /** Checks of one stack build on each other. */
  stack: "hosts" | "web";
  /** Says what it saw, or throws. */
  run(scene: Scene): Promise<string>;
}

function expectStatus(expected: Status, { status, code, reason }: DeploymentRecord): string {
  if (status !== expected) throw new Error(`Expected ${expected}, and got ${status} (${code}): ${reason}`);
  return `${status}: ${reason}`;
}

async function deploy({ site, stack, signal }: Scene, spec: object, expected: Status): Promise<string> {
  return expectStatus(expected, await site.deploy(stack, spec, signal));
}

function onFargate(container: object): object {
  const taskDefinition = { cpu: 256, memory: 512, container };
  const web = { kind: "EcsService", cluster: "${cluster.arn}", launchType: "FARGATE", taskDefinition };
  return { resources: { cluster: { kind: "EcsCluster" }, web } };
}

function onEc2(instanceType: string, container: object): object {
  const taskDefinition = { networkMode: "bridge", container: { ...container, memoryReservation: 128 } };
  const resources = {
    hosts: {
      kind: "AutoScalingGroup",
      minSize: 1,
      maxSize: 2,
      defaultInstanceWarmup: 30,
      launchTemplate: { instanceType },
    },
    cluster: { kind: "EcsCluster", capacityProviders: ["${hosts.arn}"] },
    worker: { kind: "EcsService", cluster: "${cluster.arn}", launchType: "EC2", taskDefinition },
  };
  return { resources, outputs: { group: "${hosts.name}" } };
}

async function refresh({ site, stack, signal, containers }: Scene): Promise<string> {
  const record = await site.deploy(stack, onEc2("t3.small", containers.first), signal);
  const seen = expectStatus("SUCCEEDED", record);
  const call = new DescribeInstanceRefreshesCommand({ AutoScalingGroupName: String(record.outputs.group) });
  const { InstanceRefreshes = [] } = await site.aws.client(AutoScalingClient).send(call);
  const statuses = InstanceRefreshes.map(({ Status }) => Status).join(", ") || "none";
  if (statuses !== "Successful") throw new Error(`Expected one successful refresh, and got: ${statuses}. ${seen}`);
  return seen;
}

async function kill({ site, stack, signal, containers, shortenSlices }: Scene): Promise<string> {
  const spec = onFargate(containers.first);
  await using short = new AsyncDisposableStack();
  short.use(await shortenSlices(site, stack));
  const ticket = await site.upload(stack, spec, signal);
  const wasCut = async (): Promise<boolean> => (await site.path(ticket)).includes("Wait for AWS");
  await until(async () => {
    const record = await site.record(ticket);
    return record && (record.status !== "STARTED" || wasCut());
  }, signal);
  await short.disposeAsync();

  const seen = expectStatus("SUCCEEDED", await site.final(ticket, signal));
  if (!(await wasCut())) throw new Error(`The apply ended before its time ran out, so nothing was shown. ${seen}`);
  const plan = await site.send<PlanResult>(["plan"], stack, spec, signal);
  if (plan.status !== "PLANNED" || plan.steps.length > 0) throw new Error(`Afterwards, a plan says: ${plan.reason}`);
  return seen;
}

async function redrive({ site, stack, signal, containers }: Scene): Promise<string> {
  const sfn = site.aws.client(SFNClient);
  const ticket = await site.upload(stack, onFargate(containers.second), signal);
  const { executionArn, deploymentId } = ticket;
  await until(() => site.record(ticket), signal);
  await sfn.send(new StopExecutionCommand({ executionArn }));
  expectStatus("FAILED", await site.final(ticket, signal));
  await sfn.send(new RedriveExecutionCommand({ executionArn }));
  return expectStatus(
    "SUCCEEDED",
    await site.final({ ...ticket, deploymentId: deploymentIdOf(deploymentId, 1) }, signal),
  );
}

/** The EC2 cluster comes first, because only an account's first cluster races ECS's service-linked role. */
export const CHECKS: Check[] = [
  {
    title: "A first EC2 cluster and its service",
    stack: "hosts",
    run: (scene) => deploy(scene, onEc2("t3.micro", scene.containers.first), "SUCCEEDED"),
  },
  { title: "An instance refresh", stack: "hosts", run: refresh },
  { title: "A first Fargate service, with the engine ended in mid-apply", stack: "web", run: kill },
  {
    title: "The same spec again",
    stack: "web",
    run: (scene) => deploy(scene, onFargate(scene.containers.first), "UNCHANGED"),
  },
  { title: "An update that is stopped and redriven", stack: "web", run: redrive },
  {
    title: "A container that runs and then exits",
    stack: "web",
    run: (scene) => deploy(scene, onFargate(scene.containers.exiting), "ROLLED_BACK"),
  },
  {
    title: "A container that never starts",
    stack: "web",
    run: (scene) => deploy(scene, onFargate(scene.containers.broken), "ROLLED_BACK"),
  },
];
