# yaml-language-server: $schema=../schemas/spec.schema.json
version: 1
description: A web service on Fargate, in private subnets behind a public load balancer

resources:
  network:
    kind: Network
    numberOfAvailabilityZones: 2
    # Tasks in private subnets pull their images through it.
    natGateways: Single

  public:
    kind: SecurityGroup
    vpcId: ${network.vpcId}
    ingress:
      - { fromPort: 80, cidrBlocks: [0.0.0.0/0] }

  tasks:
    kind: SecurityGroup
    vpcId: ${network.vpcId}
    ingress:
      - fromPort: 80
        securityGroups:
          - ${public.id}

  lb:
    kind: LoadBalancer
    subnets: ${network.publicSubnetIds}
    securityGroups:
      - ${public.id}
    targetGroups:
      web:
        port: 80
        protocol: HTTP
        # Fargate tasks are registered by their addresses.
        targetType: ip
        deregistrationDelay: 30
        healthCheck: { path: / }
    listeners:
      http: { port: 80, targetGroup: web }

  cluster:
    kind: EcsCluster

  web:
    kind: EcsService
    cluster: ${cluster.arn}
    launchType: FARGATE
    subnets: ${network.privateSubnetIds}
    securityGroups:
      - ${tasks.id}
    autoScaling: { minCapacity: 2, maxCapacity: 10, targetCpuPercent: 60 }
    loadBalancers:
      - targetGroupArn: ${lb.targetGroups.web.arn}
        containerName: web
        containerPort: 80
    healthCheckGracePeriodSeconds: 30
    taskDefinition:
      cpu: 256
      memory: 512
      containers:
        web:
          image: nginx:1.27
          portMappings:
            - containerPort: 80

outputs:
  url: http://${lb.dnsName}
