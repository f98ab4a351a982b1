import type { ContainerDefinition, HealthCheck, LinuxParameters, PortMapping } from "@aws-sdk/client-ecs";
import * as z from "zod";
import { objectFor } from "../common/args.ts";
import { ecsName } from "../ecs-cluster/fields.ts";

export const port = z.int().min(1).max(65_535);
export const texts = z.array(z.string());
export const textMap = z.record(z.string(), z.string());
const count = z.int().min(0).optional();
const flag = z.boolean().optional();

const secretList = z.array(
  z.strictObject({
    name: z.string().min(1).describe("The name that the value is given under."),
    valueFrom: z.string().min(1).describe("A Secrets Manager ARN, or a Parameter Store name or ARN."),
  }),
);

export const pairs = z.union([
  textMap,
  z.array(
    z.strictObject({
      name: z.string().min(1).describe("The entry's name."),
      value: z.string().default("").describe("The entry's value."),
    }),
  ),
]);

export const logConfiguration = z.strictObject({
  logDriver: z
    .enum(["awslogs", "awsfirelens", "fluentd", "gelf", "journald", "json-file", "splunk", "syslog"])
    .describe("The driver that takes the output."),
  options: textMap.optional().describe("The driver's settings."),
  secretOptions: secretList.optional().describe("Settings whose values are secrets."),
});

const portMapping = objectFor<PortMapping>()({
  containerPort: port.optional().describe("The port that the container listens on."),
  containerPortRange: z.string().optional().describe("Several ports in place of one, such as `7000-7010`."),
  hostPort: z.int().min(0).max(65_535).optional().describe("The instance's port. With bridge networking, 0 picks one."),
  protocol: z.enum(["tcp", "udp"]).optional().describe("The transport; `tcp` if unset."),
  name: z.string().optional().describe("A name by which Service Connect and VPC Lattice refer to this port."),
  appProtocol: z.enum(["http", "http2", "grpc"]).optional().describe("What Service Connect takes the traffic to be."),
});

const healthCheck = objectFor<HealthCheck>()({
  command: texts.min(1).describe("`CMD` and the arguments, or `CMD-SHELL` and a command line."),
  interval: z.int().min(5).max(300).optional().describe("Seconds between checks."),
  timeout: z.int().min(2).max(120).optional().describe("Seconds that one check may take."),
  retries: z.int().min(1).max(10).optional().describe("Failures in a row that make the container unhealthy."),
  startPeriod: z.int().min(0).max(300).optional().describe("Seconds after the start in which failures do not count."),
});

const linuxParameters = objectFor<LinuxParameters>()({
  capabilities: z
    .strictObject({
      add: texts.optional().describe("Capabilities to grant."),
      drop: texts.optional().describe("Capabilities to take away."),
    })
    .optional()
    .describe("Changes to the default kernel capabilities."),
  devices: z
    .array(
      z.strictObject({
        hostPath: z.string().describe("The device on the instance."),
        containerPath: z.string().optional().describe("Where the container sees it."),
        permissions: z
          .array(z.enum(["read", "write", "mknod"]))
          .optional()
          .describe("What the container may do with it."),
      }),
    )
    .optional()
    .describe("Devices of the instance to expose."),
  initProcessEnabled: flag.describe("Runs an init process that forwards signals and reaps children."),
  sharedMemorySize: count.describe("The size of /dev/shm in MiB."),
  tmpfs: z
    .array(
      z.strictObject({
        containerPath: z.string().describe("Where it is mounted."),
        size: z.int().min(1).describe("Its size in MiB."),
        mountOptions: texts.optional().describe("Options for the mount."),
      }),
    )
    .optional()
    .describe("File systems held in memory."),
  maxSwap: count.describe("The most swap to use, in MiB."),
  swappiness: z.int().min(0).max(100).optional().describe("How readily pages are swapped."),
});

const ULIMITS = [
  ...["core", "cpu", "data", "fsize", "locks", "memlock", "msgqueue", "nice"],
  ...["nofile", "nproc", "rss", "rtprio", "rttime", "sigpending", "stack"],
] as const;

const resourceRequirement = z.strictObject({
  type: z.enum(["GPU", "InferenceAccelerator", "NeuronDevice"]).describe("The kind of device."),
  value: z.string().optional().describe("How many, or `ALL`."),
  sharingStrategy: z
    .strictObject({
      nvidiaMps: z
        .strictObject({
          memory: z.int().min(1).describe("GPU memory for this container."),
          maxComputePercent: z.int().min(1).max(100).optional().describe("Its largest share of the GPU's compute."),
        })
        .describe("Sharing through NVIDIA's Multi-Process Service."),
    })
    .optional()
    .describe("Shares a GPU with other containers, in place of `value`."),
});

function listOf<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
): z.ZodOptional<z.ZodArray<z.ZodObject<Shape, z.core.$strict>>> {
  return z.array(z.strictObject(shape)).optional().describe(description);
}

export const container = objectFor<ContainerDefinition, never, "environment" | "secrets" | "ulimits">()({
  name: ecsName.optional().describe("The container's name: by default its key in `containers`, or else `container`."),
  image: z
    .string()
    .regex(/^\S+$/, "must be an image's name, with no spaces")
    .describe("The image. One in ECR is pinned to the digest that its tag has when the deployment begins."),
  repositoryCredentials: z
    .strictObject({ credentialsParameter: z.string().min(1).describe("The ARN of the secret that holds them.") })
    .optional()
    .describe("Credentials for a private registry other than ECR."),
  cpu: count.describe("CPU units set aside for this container; 1024 is one vCPU."),
  memory: count.describe("MiB above which the container is killed."),
  memoryReservation: count.describe("MiB set aside for the container, which may use more."),
  essential: flag.describe("Whether the task stops when this container does; true if unset."),
  entryPoint: texts.optional().describe("Replaces the image's entry point."),
  command: texts.optional().describe("Replaces the image's command."),
  workingDirectory: z.string().optional().describe("Where the command starts."),
  user: z.string().optional().describe("Who the command runs as: a name or id, with a group after a colon if wanted."),
  environment: pairs.optional().describe("Environment variables, as a map or as ECS's list. Not for secrets."),
  environmentFiles: listOf("Files of environment variables.", {
    type: z.enum(["s3"]).default("s3").describe("Where the file is kept."),
    value: z.string().min(1).describe("The S3 object's ARN."),
  }),
  secrets: z
    .union([z.record(z.string(), z.string().min(1)), secretList])
    .optional()
    .describe(
      "Environment variables read from Secrets Manager or Parameter Store, as a map or as ECS's list. " +
        "A new version of a parameter makes the next deployment restart the tasks.",
    ),
  portMappings: z.array(portMapping).optional().describe("The ports that take traffic."),
  healthCheck: healthCheck.optional().describe("A command that tells ECS whether the container works."),
  restartPolicy: z
    .strictObject({
      enabled: z.boolean().describe("Turns restarts on."),
      ignoredExitCodes: z.array(z.int()).max(50).optional().describe("Exit codes after which it stays stopped."),
      restartAttemptPeriod: z.int().min(60).max(1800).optional().describe("Seconds it must have run to be restarted."),
    })
    .optional()
    .describe("Restarts the container in place when it exits."),
  dependsOn: listOf("Containers that must reach a state before this one starts.", {
    containerName: z.string().describe("The other container."),
    condition: z.enum(["START", "COMPLETE", "SUCCESS", "HEALTHY"]).describe("The state to wait for."),
  }),
  startTimeout: count.describe("Seconds that others wait for this container before they give up."),
  stopTimeout: count.describe("Seconds between the request to stop and the kill."),
  versionConsistency: z
    .enum(["enabled", "disabled"])
    .optional()
    .describe("Whether ECS keeps all tasks of a deployment on one image digest."),
  mountPoints: listOf("Volumes of the task to mount.", {
    sourceVolume: z.string().describe("The volume's name."),
    containerPath: z.string().describe("Where it is mounted."),
    readOnly: flag.describe("Forbids writing to it."),
  }),
  volumesFrom: listOf("Mounts to take over from other containers.", {
    sourceContainer: z.string().describe("The other container."),
    readOnly: flag.describe("Forbids writing to them."),
  }),
  logConfiguration: logConfiguration.optional().describe("Where output goes. Left out, to the task's log group."),
  firelensConfiguration: z
    .strictObject({
      type: z.enum(["fluentbit", "fluentd"]).describe("Which router the image holds."),
      options: textMap.optional().describe("The router's settings."),
    })
    .optional()
    .describe("Makes this container the task's log router."),
  links: texts.optional().describe("Containers to reach by name, with bridge networking."),
  hostname: z.string().optional().describe("The container's host name. Not with awsvpc networking."),
  disableNetworking: flag.describe("Cuts the container off from the network."),
  dnsServers: texts.optional().describe("Name servers to use."),
  dnsSearchDomains: texts.optional().describe("Domains to try for short names."),
  extraHosts: listOf("Lines to add to /etc/hosts.", {
    hostname: z.string().describe("The name."),
    ipAddress: z.string().describe("Its address."),
  }),
  privileged: flag.describe("Gives the container root's powers on the instance. Not on Fargate."),
  readonlyRootFilesystem: flag.describe("Forbids writing outside mounted volumes."),
  interactive: flag.describe("Keeps standard input open."),
  pseudoTerminal: flag.describe("Gives the container a terminal."),
  dockerLabels: textMap.optional().describe("Labels on the container."),
  dockerSecurityOptions: texts.optional().describe("SELinux, AppArmor and similar options."),
  credentialSpecs: texts.optional().describe("Active Directory credential specs, each a prefix and an ARN."),
  linuxParameters: linuxParameters.optional().describe("Settings that only Linux has."),
  ulimits: listOf("Limits on the container's processes.", {
    name: z.enum(ULIMITS).describe("Which limit."),
    softLimit: z.int().describe("The limit in force."),
    hardLimit: z.int().describe("How far a process may raise it."),
  }),
  systemControls: listOf("Kernel parameters to set.", {
    namespace: z.string().describe("The parameter, such as `net.core.somaxconn`."),
    value: z.string().describe("Its value."),
  }),
  resourceRequirements: z.array(resourceRequirement).optional().describe("GPUs and other devices to set aside."),
});

export type ContainerSpec = z.infer<typeof container>;
export type LogConfiguration = z.infer<typeof logConfiguration>;
