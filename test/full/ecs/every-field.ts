import { EC2 } from "@aws-sdk/client-ec2";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import { SSM } from "@aws-sdk/client-ssm";
import { aws } from "../../support/cloud.ts";
import { existingRole, newSecret } from "../../support/existing.ts";
import { unique } from "../../support/stack.ts";
import { ecs } from "./steps.ts";

const arn = (service: string, resource: string, region = "us-east-1") =>
  `arn:aws:${service}:${region}:123456789012:${resource}`;
export const ROLE = await existingRole();
export const SECRET = await newSecret("db");
const NAMESPACE = arn("servicediscovery", "namespace/ns-1");

/** What the spec names and does not make. The SDK makes it, since the provider sleeps a minute over a load balancer. */
export async function surroundings() {
  const [ec2, elb] = [aws.client(EC2), aws.client(ElasticLoadBalancingV2)];
  const { Subnets } = await ec2.describeSubnets({ Filters: [{ Name: "default-for-az", Values: ["true"] }] });
  const [VpcId, subnets] = [Subnets[0].VpcId, Subnets.slice(0, 2).map(({ SubnetId }) => SubnetId)];
  const { GroupId: group } = await ec2.createSecurityGroup({ GroupName: unique("tasks"), Description: "tasks", VpcId });
  const [{ LoadBalancerArn }] = (await elb.createLoadBalancer({ Name: unique("lb"), Subnets: subnets })).LoadBalancers;
  const targetGroup = async (Port: number, TargetType) => {
    const request = { Name: unique("tg"), Protocol: "HTTP", Port, VpcId, TargetType };
    const [{ TargetGroupArn }] = (await elb.createTargetGroup(request)).TargetGroups;
    await elb.createListener({
      LoadBalancerArn,
      Protocol: "HTTP",
      Port,
      DefaultActions: [{ Type: "forward", TargetGroupArn }],
    });
    return TargetGroupArn;
  };
  const parameter = `/${unique("app")}/token`;
  await aws.client(SSM).putParameter({ Name: parameter, Value: "one", Type: "SecureString" });
  const family = unique("named");
  const containerDefinitions = [{ name: "app", image: "nginx:1.27" }];
  await ecs.registerTaskDefinition({ family, networkMode: "awsvpc", cpu: "256", memory: "512", containerDefinitions });
  const networkConfiguration = { awsvpcConfiguration: { subnets, securityGroups: [group] } };
  const request = {
    serviceName: family,
    taskDefinition: family,
    desiredCount: 1,
    launchType: "FARGATE",
    networkConfiguration,
  };
  await ecs.createService(request);
  const [blue, green, byInstance] = [
    await targetGroup(80, "ip"),
    await targetGroup(81, "ip"),
    await targetGroup(82, "instance"),
  ];
  return { subnets, group, blue, green, byInstance, parameter, family };
}

/** Container fields that ECS takes as they are written. */
export const CONTAINER = {
  image: "nginx:1.27",
  repositoryCredentials: { credentialsParameter: SECRET },
  cpu: 128,
  memory: 256,
  memoryReservation: 128,
  essential: true,
  entryPoint: ["sh", "-c"],
  command: ["serve --port ${PORT:-80}"],
  workingDirectory: "/srv",
  user: "1000:1000",
  environmentFiles: [{ type: "s3", value: "arn:aws:s3:::config/app.env" }],
  portMappings: [{ containerPort: 80, hostPort: 8080, protocol: "tcp", name: "http", appProtocol: "http" }],
  healthCheck: { command: ["CMD", "true"], interval: 10, timeout: 3, retries: 2, startPeriod: 5 },
  restartPolicy: { enabled: true, ignoredExitCodes: [0], restartAttemptPeriod: 120 },
  dependsOn: [{ containerName: "router", condition: "START" }],
  startTimeout: 40,
  stopTimeout: 50,
  versionConsistency: "disabled",
  mountPoints: [{ sourceVolume: "host", containerPath: "/host", readOnly: true }],
  volumesFrom: [{ sourceContainer: "router", readOnly: true }],
  logConfiguration: {
    logDriver: "awsfirelens",
    options: { Name: "null" },
    secretOptions: [{ name: "key", valueFrom: SECRET }],
  },
  links: ["router"],
  hostname: "app",
  disableNetworking: false,
  dnsServers: ["10.0.0.2"],
  dnsSearchDomains: ["internal"],
  extraHosts: [{ hostname: "db", ipAddress: "10.0.0.9" }],
  privileged: true,
  readonlyRootFilesystem: true,
  interactive: true,
  pseudoTerminal: true,
  dockerLabels: { team: "web" },
  dockerSecurityOptions: ["no-new-privileges"],
  credentialSpecs: ["credentialspec:arn:aws:s3:::config/gmsa.json"],
  linuxParameters: {
    capabilities: { add: ["SYS_PTRACE"], drop: ["MKNOD"] },
    devices: [{ hostPath: "/dev/fuse", containerPath: "/dev/fuse", permissions: ["read"] }],
    initProcessEnabled: true,
    sharedMemorySize: 64,
    tmpfs: [{ containerPath: "/tmp", size: 32, mountOptions: ["noexec"] }],
    maxSwap: 16,
    swappiness: 10,
  },
  ulimits: [{ name: "nofile", softLimit: 1024, hardLimit: 4096 }],
  systemControls: [{ namespace: "net.core.somaxconn", value: "512" }],
  resourceRequirements: [{ type: "GPU", value: "1" }],
};

export const VOLUMES = [
  {
    name: "docker",
    dockerVolumeConfiguration: {
      scope: "shared",
      autoprovision: true,
      driver: "local",
      driverOpts: { a: "b" },
      labels: { c: "d" },
    },
  },
  {
    name: "efs",
    efsVolumeConfiguration: {
      fileSystemId: "fs-1",
      rootDirectory: "/",
      transitEncryption: "ENABLED",
      transitEncryptionPort: 2999,
      authorizationConfig: { accessPointId: "fsap-1", iam: "ENABLED" },
    },
  },
  {
    name: "fsx",
    fsxWindowsFileServerVolumeConfiguration: {
      fileSystemId: "fs-2",
      rootDirectory: "share",
      authorizationConfig: { credentialsParameter: SECRET, domain: "corp.example" },
    },
  },
  {
    name: "s3",
    s3filesVolumeConfiguration: { fileSystemArn: arn("s3files", "file-system/fs-3"), rootDirectory: "/data" },
  },
];

/** Service fields that ECS takes as they are written. */
export const TRAFFIC = {
  healthCheckGracePeriodSeconds: 45,
  vpcLatticeConfigurations: [
    { portName: "http", roleArn: ROLE, targetGroupArn: arn("vpc-lattice", "targetgroup/tg-1") },
  ],
  platformVersion: "1.4.0",
  availabilityZoneRebalancing: "DISABLED",
  enableExecuteCommand: true,
  propagateTags: "SERVICE",
};

export const REGISTRY = { registryArn: arn("servicediscovery", "service/srv-1"), port: 80 };
export const HOOK = {
  hookTargetArn: arn("lambda", "function:check"),
  roleArn: ROLE,
  lifecycleStages: ["POST_SCALE_UP"],
};
export const RULE = arn("elasticloadbalancing", "listener-rule/app/lb/1/2/3");
export const EBS = {
  roleArn: ROLE,
  volumeType: "gp3",
  iops: 3000,
  throughput: 200,
  encrypted: true,
  kmsKeyId: "key-1",
  snapshotId: "snap-1",
  volumeInitializationRate: 100,
};

function fargateService({ subnets, blue, green, parameter }) {
  return {
    kind: "EcsService",
    name: "api",
    cluster: "${cluster.name}",
    capacityProviderStrategies: [
      { capacityProvider: "FARGATE", base: 1 },
      { capacityProvider: "FARGATE_SPOT", weight: 3 },
    ],
    subnets,
    assignPublicIp: true,
    ...TRAFFIC,
    enableEcsManagedTags: true,
    autoScaling: { minCapacity: 2, maxCapacity: 6, targetCpuPercent: 50, targetMemoryPercent: 70 },
    loadBalancers: [
      {
        targetGroupArn: blue,
        containerName: "app",
        containerPort: 80,
        advancedConfiguration: {
          alternateTargetGroupArn: green,
          productionListenerRule: RULE,
          testListenerRule: RULE,
          roleArn: ROLE,
        },
      },
    ],
    serviceRegistries: [REGISTRY],
    serviceConnectConfiguration: {
      namespace: NAMESPACE,
      logConfiguration: { logDriver: "awslogs", options: { "awslogs-group": "proxy", "awslogs-create-group": "true" } },
      accessLogConfiguration: { format: "JSON", includeQueryParameters: "ENABLED" },
      services: [
        {
          portName: "http",
          discoveryName: "api",
          ingressPortOverride: 8443,
          clientAlias: [
            {
              port: 80,
              dnsName: "api.internal",
              testTrafficRules: [{ header: { name: "x-test", value: { exact: "1" } } }],
            },
          ],
          timeout: { idleTimeoutSeconds: 60, perRequestTimeoutSeconds: 20 },
          tls: {
            issuerCertAuthority: { awsPcaAuthorityArn: arn("acm-pca", "certificate-authority/1") },
            kmsKey: "key-1",
            roleArn: ROLE,
          },
        },
      ],
    },
    volumeConfiguration: {
      name: "scratch",
      managedEbsVolume: {
        ...EBS,
        sizeInGb: 20,
        fileSystemType: "ext4",
        tagSpecifications: [{ propagateTags: "SERVICE", tags: { use: "scratch" } }],
      },
    },
    deploymentController: { type: "ECS" },
    deploymentConfiguration: {
      strategy: "CANARY",
      bakeTimeInMinutes: 0,
      canaryConfiguration: { canaryPercent: 12.5, canaryBakeTimeInMinutes: 0 },
      lifecycleHooks: [{ ...HOOK, hookDetails: { suite: "smoke" } }],
    },
    deploymentCircuitBreaker: { rollback: false },
    alarms: { alarmNames: ["errors"] },
    deploymentMinimumHealthyPercent: 50,
    deploymentMaximumPercent: 300,
    tags: { tier: "api" },
    taskDefinition: {
      cpu: "0.5 vCPU",
      memory: "1 GB",
      ephemeralStorage: { sizeInGib: 40 },
      runtimePlatform: { cpuArchitecture: "ARM64", operatingSystemFamily: "LINUX" },
      proxyConfiguration: { containerName: "app", properties: { AppPorts: 80 } },
      enableFaultInjection: true,
      volumes: [{ name: "scratch", configureAtLaunch: true }],
      logGroup: { retentionInDays: 7 },
      taskRole: {
        managedPolicyArns: ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"],
        statements: [{ Action: "ssmmessages:*", Resource: "*" }],
      },
      tags: { part: "task" },
      container: {
        name: "app",
        image: "nginx:1.27",
        portMappings: [{ containerPort: 80, name: "http" }],
        environment: { PORT: 80, DEBUG: true },
        secrets: { TOKEN: parameter, PASSWORD: `${SECRET}:password::` },
      },
    },
  };
}

export function everyField(around) {
  const onCluster = { kind: "EcsService", cluster: "${cluster.arn}" };
  const resources = {
    hosts: {
      kind: "AutoScalingGroup",
      minSize: 2,
      maxSize: 3,
      protectFromScaleIn: true,
      launchTemplate: { instanceType: "t3.large" },
    },
    cluster: {
      kind: "EcsCluster",
      name: unique("every"),
      containerInsights: "enhanced",
      securityGroups: [around.group],
      serviceConnectDefaults: { namespace: NAMESPACE },
      capacityProviders: [
        "FARGATE",
        "FARGATE_SPOT",
        {
          autoScalingGroupArn: "${hosts.arn}",
          managedDraining: "DISABLED",
          managedTerminationProtection: "ENABLED",
          managedScaling: {
            targetCapacity: 80,
            minimumScalingStepSize: 1,
            maximumScalingStepSize: 2,
            instanceWarmupPeriod: 60,
          },
        },
      ],
      defaultCapacityProviderStrategy: [{ capacityProvider: "FARGATE", base: 1 }],
      tags: { tier: "cluster" },
    },
    api: fargateService(around),
    shared: {
      kind: "EcsTaskDefinition",
      family: unique("shared"),
      networkMode: "bridge",
      requiresCompatibilities: ["EC2"],
      pidMode: "task",
      ipcMode: "task",
      logGroup: null,
      taskRole: null,
      executionRole: ROLE,
      placementConstraints: [{ type: "memberOf", expression: "attribute:ecs.instance-type =~ t3.*" }],
      volumes: [{ name: "host", hostPath: "/var/data" }, ...VOLUMES],
      containers: {
        app: CONTAINER,
        router: {
          image: "fluent/fluent-bit:3",
          memory: 64,
          firelensConfiguration: { type: "fluentbit", options: { a: "b" } },
        },
      },
    },
    placed: {
      ...onCluster,
      name: "placed",
      taskDefinition: "${shared.arn}",
      capacityProviderStrategies: [{ capacityProvider: "${hosts.arn}" }],
      os: "linux",
      iamRole: ROLE,
      forceNewDeployment: true,
      loadBalancers: [{ targetGroupArn: around.byInstance, containerName: "app", containerPort: 80 }],
      orderedPlacementStrategies: [{ type: "binpack", field: "memory" }, { type: "random" }],
      placementConstraints: [{ type: "distinctInstance" }],
    },
    theirs: { kind: "ExistingEcsService", service: around.family, waitForSteadyState: true },
    twin: {
      ...onCluster,
      launchType: "FARGATE",
      taskDefinition: "${theirs.taskDefinition}",
      desiredCount: "${theirs.desiredCount}",
      subnets: "${theirs.networkConfiguration.subnets}",
      deploymentConfiguration: {
        strategy: "LINEAR",
        bakeTimeInMinutes: 0,
        linearConfiguration: { stepPercent: 50, stepBakeTimeInMinutes: 0 },
      },
    },
    inheriting: { ...onCluster, name: "inheriting", taskDefinition: around.family, desiredCount: 0 },
    handed: {
      ...onCluster,
      name: "handed",
      launchType: "FARGATE",
      taskDefinition: `${around.family}:1`,
      deploymentController: { type: "CODE_DEPLOY" },
      waitForSteadyState: false,
    },
  };
  return {
    version: 1,
    tags: { team: "web" },
    resources,
    outputs: { twin: "${twin.name}", logs: "${api.logGroupName}" },
  };
}
