import { AutoScalingClient, DescribeAutoScalingGroupsCommand } from "@aws-sdk/client-auto-scaling";
import { EKSClient, ListClustersCommand } from "@aws-sdk/client-eks";
import { planResult } from "../../../shared/contract/plan.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { aws } from "../../support/cloud.ts";
import { until } from "../../support/executions.ts";
import { store } from "../../support/services.ts";

export async function clustersOf(stack) {
  const { clusters } = await aws.client(EKSClient).send(new ListClustersCommand());
  return clusters.filter((name) => name.startsWith(stack.name));
}

export async function planOf(stack, spec) {
  await stack.upload(spec, `plans/${stack.name}/next.yaml`);
  return until(() => store.read(stateKeys.plan(stack.name, "next"), planResult));
}

export async function instancesOf(name) {
  const request = new DescribeAutoScalingGroupsCommand({ AutoScalingGroupNames: [name] });
  return (await aws.client(AutoScalingClient).send(request)).AutoScalingGroups[0]?.Instances;
}
