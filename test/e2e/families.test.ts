// One real path for fleets and one for EKS. The workflow's tests deploy ECS, and test/full/ has the rest of each family.
import { readFileSync } from "node:fs";
import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { EKS } from "@aws-sdk/client-eks";
import { test } from "vitest";
import { packagePath } from "../../shared/paths.ts";
import { aws } from "../support/cloud.ts";
import { newStack } from "../support/stack.ts";

test.concurrent("the Spot fleet example reaches its capacity", async ({ expect }) => {
  const stack = await newStack("fleet");
  const record = await stack.deploy(readFileSync(packagePath("examples/spot-fleet.yaml"), "utf8"));

  expect(record.status, record.reason).toBe("SUCCEEDED");
  const request = { AutoScalingGroupNames: [record.outputs.group] };
  const [{ Instances }] = (await aws.client(AutoScaling).describeAutoScalingGroups(request)).AutoScalingGroups;
  const serving = Instances.filter(({ LifecycleState }) => LifecycleState === "InService");
  const capacity = serving.reduce((sum, { WeightedCapacity = 1 }) => sum + Number(WeightedCapacity), 0);
  expect(capacity).toBeGreaterThanOrEqual(6);
});

test.concurrent("an EKS cluster comes up with a managed group", async ({ expect }) => {
  const stack = await newStack("eks");
  const scalingConfig = { minSize: 1, desiredSize: 2, maxSize: 3 };
  const managedNodeGroups = { main: { scalingConfig } };
  const record = await stack.deploy({
    version: 1,
    resources: { cluster: { kind: "EksCluster", version: "1.34", skipDefaultNodeGroup: true, managedNodeGroups } },
    outputs: { clusterName: "${cluster.name}", nodegroupName: "${cluster.managedNodeGroups.main.name}" },
  });

  expect(record.status, record.reason).toBe("SUCCEEDED");
  const { nodegroup } = await aws.client(EKS).describeNodegroup(record.outputs);
  expect(nodegroup).toMatchObject({ status: "ACTIVE", version: "1.34", scalingConfig });
});
