// The Automation API as its guides use it: select the stack, set its config, preview, and update with a refresh.
import { createRequire } from "node:module";
import { definitionsFor, TRUST } from "./documents.ts";

// An `import` would load every AWS service's module, which a user's compiled program does not.
const require = createRequire(import.meta.url);
const aws = require("@pulumi/aws");
const { Config, automation } = require("@pulumi/pulumi");

const { name, image, network, secretsProvider } = JSON.parse(process.argv[2]);

async function program() {
  const cluster = new aws.ecs.Cluster("it", { name });
  const logs = new aws.cloudwatch.LogGroup("it", { name, retentionInDays: 30 });
  const role = new aws.iam.Role("it", { name, assumeRolePolicy: TRUST });
  const wanted = new Config().require("image");
  const definition = new aws.ecs.TaskDefinition("it", {
    family: name,
    cpu: "256",
    memory: "512",
    networkMode: "awsvpc",
    requiresCompatibilities: ["FARGATE"],
    skipDestroy: true,
    executionRoleArn: network.executionRoleArn,
    taskRoleArn: role.arn,
    containerDefinitions: logs.name.apply((group) => definitionsFor(wanted, group)),
  });
  const networkConfiguration = { subnets: network.subnets, securityGroups: network.securityGroups };
  const service = {
    name,
    cluster: cluster.arn,
    taskDefinition: definition.arn,
    launchType: "FARGATE",
    desiredCount: 1,
  };
  new aws.ecs.Service("it", { ...service, networkConfiguration }, { deleteBeforeReplace: false });
}

const stack = await automation.LocalWorkspace.createOrSelectStack(
  { projectName: "stock", stackName: name, program },
  { workDir: process.cwd(), secretsProvider },
);
await stack.setAllConfig({ "aws:region": { value: "us-east-1" }, image: { value: image } });
await stack.preview();
await stack.up({ refresh: true });
