import type { ecs } from "@pulumi/aws/types/input.js";
import * as z from "zod";
import { objectFor } from "../common/args.ts";
import { logConfiguration, port } from "../ecs-task-definition/container-schema.ts";
import { toggle } from "../ecs-task-definition/volume-schema.ts";

export const arn = z.string().startsWith("arn:");
const portName = z.string().min(1).describe("The name of one of the task's port mappings.");
const seconds = z.int().min(0).max(2_147_483_647).optional();

export const loadBalancer = objectFor<ecs.ServiceLoadBalancer>()({
  targetGroupArn: arn.optional().describe("The target group, such as `${lb.targetGroups.web.arn}`."),
  elbName: z.string().min(1).optional().describe("A Classic Load Balancer, in place of a target group."),
  containerName: z.string().min(1).describe("The container that takes the traffic."),
  containerPort: port.describe("One of that container's mapped ports."),
  advancedConfiguration: objectFor<ecs.ServiceLoadBalancerAdvancedConfiguration>()({
    alternateTargetGroupArn: arn.describe("The second target group, which takes turns with the first."),
    productionListenerRule: arn.describe("The listener rule, or a network listener, that carries real traffic."),
    testListenerRule: arn.optional().describe("The rule that carries test traffic."),
    roleArn: arn.describe("The role with which ECS changes them."),
  })
    .optional()
    .describe("What ECS needs to shift traffic in a blue/green, linear or canary rollout."),
});

export const serviceRegistry = objectFor<ecs.ServiceServiceRegistries>()({
  registryArn: arn.describe("The Cloud Map service."),
  port: port.optional().describe("The port for SRV records, with awsvpc networking."),
  containerName: z.string().optional().describe("The container for SRV records."),
  containerPort: port.optional().describe("That container's port."),
});

const testTrafficRule = objectFor<ecs.ServiceServiceConnectConfigurationServiceClientAliasTestTrafficRule>()({
  header: z
    .strictObject({
      name: z.string().min(1).describe("The header's name."),
      value: z
        .strictObject({ exact: z.string().describe("The text that it must equal.") })
        .describe("How to match it."),
    })
    .describe("The header that marks a test request."),
});

const connectService = objectFor<ecs.ServiceServiceConnectConfigurationService>()({
  portName,
  discoveryName: z.string().optional().describe("Its name in Cloud Map; by default the port's name."),
  ingressPortOverride: port.optional().describe("The port on which the proxy listens."),
  clientAlias: z
    .array(
      objectFor<ecs.ServiceServiceConnectConfigurationServiceClientAlias>()({
        port: port.describe("The port that clients connect to."),
        dnsName: z.string().optional().describe("The name that they look up."),
        testTrafficRules: z.array(testTrafficRule).optional().describe("Which requests reach a new revision first."),
      }),
    )
    .max(1)
    .optional()
    .describe("The address that clients use."),
  timeout: objectFor<ecs.ServiceServiceConnectConfigurationServiceTimeout>()({
    idleTimeoutSeconds: seconds.describe("How long an idle connection stays open; 0 for ever."),
    perRequestTimeoutSeconds: seconds.describe("How long a reply may take; 0 for ever."),
  })
    .optional()
    .describe("The proxy's time limits."),
  tls: objectFor<ecs.ServiceServiceConnectConfigurationServiceTls>()({
    issuerCertAuthority: z
      .strictObject({ awsPcaAuthorityArn: arn.describe("A private certificate authority.") })
      .describe("Who signs the certificates."),
    kmsKey: z.string().optional().describe("The KMS key that encrypts the private keys."),
    roleArn: arn.optional().describe("The role with which ECS obtains them."),
  })
    .optional()
    .describe("Encrypts traffic between proxies."),
});

export const serviceConnect = objectFor<ecs.ServiceServiceConnectConfiguration>()({
  enabled: z.boolean().default(true).describe("Whether the service takes part."),
  namespace: z.string().optional().describe("The Cloud Map namespace; by default the cluster's. An ARN is best."),
  services: z.array(connectService).optional().describe("The ports offered to others. None, for a client only."),
  logConfiguration: logConfiguration.optional().describe("Where the proxy's output goes."),
  accessLogConfiguration: objectFor<ecs.ServiceServiceConnectConfigurationAccessLogConfiguration>()({
    format: z.enum(["TEXT", "JSON"]).describe("How each line is written."),
    includeQueryParameters: toggle.optional().describe("Whether query strings are logged."),
  })
    .optional()
    .describe("Makes the proxy log each request."),
});

export const vpcLatticeConfiguration = objectFor<ecs.ServiceVpcLatticeConfiguration>()({
  portName,
  targetGroupArn: arn.describe("The VPC Lattice target group."),
  roleArn: arn.describe("The role with which ECS registers tasks in it."),
});
