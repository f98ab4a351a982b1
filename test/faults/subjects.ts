import { CreateSecretCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { once } from "es-toolkit";
import { aws } from "../support/cloud.ts";
import { service, specOf } from "../support/services.ts";
import { newStack, unique } from "../support/stack.ts";

export const OPERATIONS = ["create", "update", "replace", "delete"];

const apiKeySecret = once(async () => {
  const request = new CreateSecretCommand({ Name: unique("harness"), SecretString: "pat.acme.id.secret" });
  return (await aws.client(SecretsManagerClient).send(request)).ARN;
});

const existingServices = once(async () => {
  const stack = await newStack("existing");
  return (await stack.deploy(specOf({ first: service("app:1"), second: service("app:1") }))).outputs;
});

const template = (userData) => ({
  imageId: "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64",
  instanceType: "t3.micro",
  userData,
});

/**
 * For each kind, the resources of a stack at each stage: 0 creates, 1 updates in place, 2 replaces the resource `it`.
 * `calls` is how many changes each operation asks of AWS at least, so that a fault aimed at one of them strikes.
 */
export const SUBJECTS = {
  EcsCluster: {
    calls: [1, 1, 2, 1],
    resources: (stage, id) => ({
      it: { kind: "EcsCluster", containerInsights: stage > 0 ? "enabled" : "disabled", ...(stage > 1 && { name: id }) },
    }),
  },
  EcsService: {
    calls: [7, 2, 3, 5],
    image: (stage) => `app:${stage}`,
    resources: (stage, id) => ({ it: service(`app:${stage}`, stage > 1 ? { name: id } : {}) }),
  },
  EcsTaskDefinition: {
    calls: [4, 1, 1, 3],
    resources: (stage, id) => ({
      it: {
        kind: "EcsTaskDefinition",
        cpu: 256,
        memory: 512,
        container: { image: `app:${stage}` },
        ...(stage > 1 && { family: id }),
      },
    }),
  },
  // It owns nothing, so a security group that uses its name gives the faults something to strike.
  ExistingEcsService: {
    calls: [2, 1, 2, 1],
    resources: async (stage) => ({
      seen: {
        kind: "ExistingEcsService",
        service: (await existingServices())[stage > 1 ? "second" : "first"],
        waitForSteadyState: true,
      },
      it: { kind: "SecurityGroup", description: "${seen.name}" },
    }),
  },
  AutoScalingGroup: {
    calls: [4, 3, 2, 3],
    resources: (stage, id) => ({
      it: {
        kind: "AutoScalingGroup",
        minSize: 1,
        maxSize: 2,
        launchTemplate: template(`echo ${Math.min(stage, 1)}`),
        ...(stage > 1 && { name: id }),
      },
    }),
  },
  Network: {
    calls: [12, 4, 12, 8],
    resources: (stage) => ({
      it: {
        kind: "Network",
        cidrBlock: stage > 1 ? "10.9.0.0/16" : "10.8.0.0/16",
        numberOfAvailabilityZones: stage > 0 ? 2 : 1,
        natGateways: "Single",
      },
    }),
  },
  SecurityGroup: {
    calls: [3, 2, 4, 2],
    resources: (stage) => ({
      it: {
        kind: "SecurityGroup",
        description: stage > 1 ? "second" : "first",
        ingress: [{ protocol: "tcp", fromPort: 80 + Math.min(stage, 1), toPort: 90, cidrBlocks: ["10.0.0.0/8"] }],
      },
    }),
  },
  LoadBalancer: {
    calls: [4, 2, 4, 3],
    resources: (stage) => ({
      it: {
        kind: "LoadBalancer",
        internal: stage > 1,
        idleTimeout: stage > 0 ? 90 : 60,
        targetGroups: { web: { port: 80, protocol: "HTTP", targetType: "ip" } },
        listeners: { http: { port: 80, protocol: "HTTP", targetGroup: "web" } },
      },
    }),
  },
  EksCluster: {
    calls: [8, 2, 6, 6],
    resources: (stage, id) => ({
      it: {
        kind: "EksCluster",
        version: "1.34",
        skipDefaultNodeGroup: true,
        managedNodeGroups: { main: { scalingConfig: { minSize: 1, desiredSize: stage > 0 ? 2 : 1, maxSize: 3 } } },
        ...(stage > 1 && { name: id }),
      },
    }),
  },
  // The stand-in calls no API, so its faults strike the engine and the state bucket.
  HarnessOrchestrator: {
    calls: [0, 0, 0, 0],
    resources: async (stage) => ({
      it: {
        kind: "HarnessOrchestrator",
        accountId: "acme",
        apiKeySecret: await apiKeySecret(),
        clusterEndpoint: "https://cluster.example",
        k8sConnectorId: stage > 1 ? "second" : "first",
        distribution: { ondemandReplicaPercentage: stage > 0 ? 50 : 20 },
      },
    }),
  },
};

/** The tag `build` goes on every resource, so the cloud itself shows which spec was applied. */
export async function specFor(kind, operation, id) {
  const stage = OPERATIONS.indexOf(operation);
  if (operation === "delete") return { version: 1, state: "absent" };
  return {
    version: 1,
    tags: { build: operation },
    resources: await SUBJECTS[kind].resources(stage, id),
    ...(operation === "replace" && { allowDestroy: ["it"] }),
    ...(SUBJECTS[kind].image && { outputs: { service: "${it.name}" } }),
    rollout: { timeout: "3m" },
  };
}
