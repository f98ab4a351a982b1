import { CreateSecurityGroupCommand, EC2Client } from "@aws-sdk/client-ec2";
import { mapValues, median, sumBy } from "es-toolkit";
import { defaultVpc } from "../../shared/kinds/common/default-vpc.ts";
import { aws, calls, invocations } from "../support/cloud.ts";
import { historyOf } from "../support/executions.ts";
import { existingRole } from "../support/existing.ts";
import { newStack, unique } from "../support/stack.ts";
import { openTofu, stockRecipe } from "./peers.ts";
import { fargate, timedDeploy } from "./timing.ts";

/** What all three find in place. */
export async function sharedNetwork() {
  const { vpcId, subnetIds } = await defaultVpc(aws);
  const name = unique("bench");
  const { GroupId } = await aws
    .client(EC2Client)
    .send(new CreateSecurityGroupCommand({ GroupName: name, Description: name, VpcId: vpcId }));
  return { subnets: subnetIds.slice(0, 2), securityGroups: [GroupId], executionRoleArn: await existingRole() };
}

/** Five resources, as the peers have: a cluster, a log group, a role, a task definition and a service. */
function specFor(image, { subnets, securityGroups, executionRoleArn }) {
  const taskDefinition = { ...fargate(image), executionRole: executionRoleArn };
  const web = {
    kind: "EcsService",
    cluster: "${cluster.arn}",
    launchType: "FARGATE",
    subnets,
    securityGroups,
    taskDefinition,
  };
  return { version: 1, resources: { cluster: { kind: "EcsCluster" }, web } };
}

async function untilUpdateService(deploy) {
  const since = Date.now();
  await deploy();
  return (calls({ since, action: "UpdateService" })[0].time - since) / 1000;
}

async function wallTime(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** Seconds from the upload to each landmark, and what the deployment would be billed for. */
async function profileOf(stack, { began, seconds, record, calls: own }) {
  const first = (matches) => (own.find(matches).time - began) / 1000;
  const ran = (await invocations({ stack: stack.name })).filter(({ start }) => start >= began);
  const secondsOf = (some) => sumBy(some, ({ duration = 0 }) => duration) / 1000;
  const applying = ran.filter(({ function: name }) => name === "landfall-apply");
  const locked = own.findIndex(
    ({ action, params }) => action === "PutObject" && params.Key.startsWith(".pulumi/locks"),
  );
  return {
    applyInvoked: (applying[0].start - began) / 1000,
    stackLocked: (own[locked].time - began) / 1000,
    providerReady: first(({ action }) => action === "GetCallerIdentity"),
    updateService: first(({ action }) => action === "UpdateService"),
    applyEnded: (applying[0].start + applying[0].duration - began) / 1000,
    finalEvent: seconds,
    transitions: (await historyOf(record.executionArn)).filter(({ type }) => type.endsWith("StateEntered")).length,
    applySeconds: secondsOf(applying),
    otherFunctionSeconds: secondsOf(ran) - secondsOf(applying),
    stateBucketRequests: own.filter(({ service }) => service === "s3").length,
  };
}

export async function againstPeers(runs) {
  const network = await sharedNetwork();
  const [stack, tofu, stock] = await Promise.all([newStack("bench"), openTofu(network), stockRecipe(network)]);
  const [{ record }] = await Promise.all([
    timedDeploy(stack, specFor("app:first", network)),
    tofu("app:first"),
    stock("app:first"),
  ]);
  if (record.changes.create !== 5)
    throw new Error(`Landfall made ${record.changes.create} resources, and the peers 5.`);

  const rounds = [];
  // The first round warms functions and caches for all three, and is not counted.
  for (let round = 0; round <= runs; round++) {
    const image = `app:${round}`;
    const profile = await profileOf(stack, await timedDeploy(stack, specFor(image, network)));
    const seconds = {
      imageChange: profile.updateService,
      unchanged: (await timedDeploy(stack, specFor(image, network), "UNCHANGED")).seconds,
      tofuImageChange: await untilUpdateService(() => tofu(image)),
      tofuUnchanged: await wallTime(() => tofu(image)),
      stockImageChange: await untilUpdateService(() => stock(image)),
    };
    if (round > 0) rounds.push({ seconds, profile });
  }
  const medians = (part) => mapValues(rounds[0][part], (_, key) => median(rounds.map((round) => round[part][key])));
  const seconds = medians("seconds");
  return {
    ratios: {
      imageChangeVsStock: seconds.imageChange / seconds.stockImageChange,
      imageChangeVsTofu: seconds.imageChange / seconds.tofuImageChange,
      unchangedVsTofu: seconds.unchanged / seconds.tofuUnchanged,
    },
    figures: { seconds, profile: medians("profile") },
  };
}
