# Optional fields, each set to something that is not its default. The test takes out all that the schemas allow it to,
# apart from those whose key ends in "!". A key that ends in "?" is there only then, in place of one that was taken out.
# The test fills in the words between @ signs.
version: 1
allowDestroy: [raw, net, door, inner, unused, web, cluster, api, task, plain]
resources:
  net:
    kind: Network
    numberOfAvailabilityZones: 3
    natGateways: OnePerAz
    tags: { tier: base }

  door:
    kind: SecurityGroup
    tags: { tier: front }
    ingress!:
      - { fromPort!: 80, cidrBlocks!: [10.0.0.0/8], description: Inside }
      - protocol: udp
        fromPort!: 443
        toPort: 444
        cidrBlocks!: [10.0.0.0/8]
        ipv6CidrBlocks: ["::/0"]
        prefixListIds: ["@PREFIX_LIST@"]
        self: true
    egress:
      - protocol: udp
        fromPort: 53
        toPort: 54
        cidrBlocks: [10.0.0.0/8]
        ipv6CidrBlocks: ["::/0"]
        prefixListIds: ["@PREFIX_LIST@"]
        self: true
        description: Names

  inner:
    kind: SecurityGroup
    ingress:
      - { fromPort: 8080, cidrBlocks: [10.0.0.0/8], securityGroups: ["${door.id}"] }
    egress:
      - { fromPort: 8080, securityGroups: ["${door.id}"] }

  unused: { kind: SecurityGroup, description: Replaced, vpcId: "${net.vpcId}" }

  web:
    kind: LoadBalancer
    ipAddressType: dualstack
    subnets: ["@SUBNET@", "@OTHER_SUBNET@"]
    securityGroups: ["${door.id}"]
    accessLogs: { bucket: logs, prefix: access, enabled: true }
    connectionLogs: { bucket: logs, prefix: connections, enabled: true }
    healthCheckLogs: { bucket: logs, prefix: checks, enabled: true }
    idleTimeout: 61
    clientKeepAlive: 600
    desyncMitigationMode: strictest
    dropInvalidHeaderFields: true
    enableHttp2: false
    enableTlsVersionAndCipherSuiteHeaders: true
    enableWafFailOpen: true
    enableXffClientPort: true
    xffHeaderProcessingMode: preserve
    preserveHostHeader: true
    ipamPools: { ipv4IpamPoolId: ipam-pool-0123 }
    enableDeletionProtection: true
    minimumLoadBalancerCapacity: { capacityUnits: 100 }
    tags: { tier: front }
    targetGroups!:
      whole:
        targetType!: ip
        deregistrationDelay: 7
        loadBalancingAlgorithmType: weighted_random
        loadBalancingAnomalyMitigation: "on"
        loadBalancingCrossZoneEnabled: true
        healthCheck: { path: /ready, port: 80, matcher: 204, interval: 10, timeout: 4, healthyThreshold: 2 }
        targetGroupHealth:
          dnsFailover: { minimumHealthyTargetsCount: 2, minimumHealthyTargetsPercentage: 40 }
          unhealthyStateRouting: { minimumHealthyTargetsCount: 2, minimumHealthyTargetsPercentage: 30 }
        tags: { role: app }
      within:
        slowStart: 45
        stickiness!: { type: lb_cookie, enabled: false, cookieDuration: 900 }
        healthCheck!:
          {
            enabled: true,
            protocol: HTTPS,
            port: 81,
            path: /v2,
            matcher: 204,
            interval: 20,
            timeout: 9,
            unhealthyThreshold: 5,
          }
        targetGroupHealth!:
          dnsFailover!: { minimumHealthyTargetsCount: 2, minimumHealthyTargetsPercentage: 40 }
          unhealthyStateRouting: { minimumHealthyTargetsCount: 2 }
      sticky: { stickiness: { type: lb_cookie, cookieDuration: 900 } }
      cookie: { stickiness: { type: app_cookie, cookieName: session, cookieDuration: 900 } }
      named: { name: "@ID@" }
      other:
        namePrefix: other-
        targetType: ip
        protocol: HTTPS
        protocolVersion: GRPC
        port: 8443
        vpcId: ${net.vpcId}
        ipAddressType: ipv6
        targetControlPort: 3000
      function: { targetType!: lambda, lambdaMultiValueHeadersEnabled: true, healthCheck: { path: /ok, interval: 60 } }
    listeners!:
      http: { targetGroup!: whole }
      secure:
        { port!: 443, certificateArn: "@CERTIFICATE@", sslPolicy: ELBSecurityPolicy-2016-08, targetGroup!: within }
      moved:
        port!: 81
        redirect!: { protocol: HTTPS, host!: example.test, port: 8443, path: /new, query: a=1, statusCode: HTTP_302 }
      forwarded: { port!: 84, targetGroup: sticky, redirect?: { host!: example.test } }
      redirected: { port!: 83, redirect: { host: example.test }, targetGroup?: sticky }
      away: { port!: 82, redirect!: { host: example.test, path!: /new } }

  raw:
    kind: LoadBalancer
    loadBalancerType!: network
    dnsRecordClientRoutingPolicy: availability_zone_affinity
    enforceSecurityGroupInboundRulesOnPrivateLinkTraffic: "off"
    enableCrossZoneLoadBalancing: true
    enableZonalShift: true
    targetGroups!:
      tcp:
        connectionTermination: true
        preserveClientIp: false
        proxyProtocolV2: true
        stickiness: { type: source_ip }
        healthCheck: { protocol: HTTP, path: /ok }
        targetHealthStates: [{ enableUnhealthyConnectionTermination: false, unhealthyDrainingInterval: 12 }]
      checked: { healthCheck!: { protocol!: TCP, timeout: 3 } }
    listeners!:
      tcp: { protocol: TLS, port!: 9000, certificateArn: "@CERTIFICATE@", targetGroup!: tcp }
      checked: { port: 9001, targetGroup!: checked }

  inspect:
    kind: LoadBalancer
    loadBalancerType!: gateway
    targetGroups!:
      appliances:
        healthCheck: { protocol: TCP, port: 81 }
        targetFailovers: [{ onDeregistration: rebalance, onUnhealthy: rebalance }]

  plain:
    kind: AutoScalingGroup
    minSize: 1
    maxSize: 5
    vpcZoneIdentifiers: ["@SUBNET@"]
    availabilityZoneDistribution: { capacityDistributionStrategy: balanced-only }
    launchTemplate!:
      imageId!: "@IMAGE@"
      instanceType!: t3.micro
      userData: echo hello
      iamInstanceProfile: { name: "@ID@" }
      vpcSecurityGroupIds: ["${door.id}"]
      keyName: ops
      monitoring: { enabled: true }
      creditSpecification: { cpuCredits: standard }
      metadataOptions:
        {
          httpEndpoint: enabled,
          httpTokens: optional,
          httpPutResponseHopLimit: 2,
          httpProtocolIpv6: enabled,
          instanceMetadataTags: enabled,
        }
      blockDeviceMappings!:
        - deviceName: /dev/xvda
          ebs!:
            volumeSize: 40
            volumeType: gp3
            iops: 3100
            throughput: 130
            encrypted!: true
            kmsKeyId: arn:aws:kms:us-east-1:123456789012:key/disk
            snapshotId: snap-0123
            volumeInitializationRate: 150
            deleteOnTermination: false
    instanceRefresh:
      strategy: Rolling
      triggers: [tags]
      preferences:
        minHealthyPercentage: 100
        maxHealthyPercentage: 200
        instanceWarmup: 1
        checkpointPercentages: [100]
        checkpointDelay: 1
        skipMatching: false
        autoRollback: true
        alarmSpecification: { alarms: ["@ID@"] }
        scaleInProtectedInstances: Ignore
        standbyInstances: Terminate
    capacityReservationSpecification:
      capacityReservationPreference: capacity-reservations-first
      capacityReservationTarget: { capacityReservationIds: [cr-0123] }
    context: reserved
    defaultCooldown: 120
    defaultInstanceWarmup: 11
    enabledMetrics: [GroupInServiceCapacity]
    metricsGranularity: 1Minute
    healthCheckType: ELB
    healthCheckGracePeriod: 33
    instanceMaintenancePolicy: { minHealthyPercentage: 100, maxHealthyPercentage: 200 }
    maxInstanceLifetime: 86400
    placementGroup: spread
    serviceLinkedRoleArn: arn:aws:iam::123456789012:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling_own
    suspendedProcesses: [AZRebalance]
    terminationPolicies: [OldestInstance, Default]
    warmPool: { poolState: Running }
    loadBalancers: ["@ID@"]
    targetGroupArns: ["${web.targetGroups.within.arn}"]
    forceDeleteWarmPool!: true
    tags: [{ key: owner, value: ops, propagateAtLaunch: false }]

  pooled:
    kind: AutoScalingGroup
    minSize: 0
    maxSize: 2
    launchTemplate!: { name!: "@ID@", version: 1 }
    protectFromScaleIn: true
    trafficSources: [{ identifier: "${raw.targetGroups.tcp.arn}", type: elbv2 }]
    capacityReservationSpecification!:
      capacityReservationPreference!: capacity-reservations-first
      capacityReservationTarget:
        { capacityReservationResourceGroupArns: ["arn:aws:resource-groups:us-east-1:123456789012:group/a"] }
    warmPool!:
      { poolState: Running, minSize: 1, maxGroupPreparedCapacity: 1, instanceReusePolicy: { reuseOnScaleIn: true } }

  mixed:
    kind: AutoScalingGroup
    minSize: 0
    maxSize: 8
    capacityRebalance: true
    mixedInstancesPolicy!:
      instancesDistribution:
        onDemandAllocationStrategy: lowest-price
        onDemandBaseCapacity: 1
        onDemandPercentageAboveBaseCapacity: 25
        spotAllocationStrategy: lowest-price
        spotInstancePools: 3
        spotMaxPrice: 0.10
      launchTemplate:
        launchTemplateSpecification: { launchTemplateName!: "@ID@", version: 1 }
        overrides!:
          - { instanceType!: m5.large, weightedCapacity: 2 }
          - { instanceType!: m7g.large, weightedCapacity: 1, launchTemplateSpecification: { imageId: "@IMAGE@" } }

  chosen:
    kind: AutoScalingGroup
    minSize: 0
    maxSize: 16
    desiredCapacityType: vcpu
    mixedInstancesPolicy!:
      launchTemplate:
        launchTemplateSpecification: { launchTemplateName!: "@ID@" }
        overrides!:
          - instanceRequirements!:
              vcpuCount: { min: 2, max: 8 }
              memoryMib: { min: 2048, max: 8192 }
              memoryGibPerVcpu: { min: 0.5, max: 4 }
              cpuManufacturers: [amd]
              instanceGenerations: [current]
              excludedInstanceTypes: ["t2.*"]
              bareMetal: included
              burstablePerformance: included
              requireHibernateSupport: true
              localStorage: required
              localStorageTypes: [ssd]
              totalLocalStorageGb: { min: 10, max: 20 }
              baselineEbsBandwidthMbps: { min: 100, max: 200 }
              networkBandwidthGbps: { min: 1.5, max: 3 }
              networkInterfaceCount: { min: 1, max: 4 }
              acceleratorCount: { min: 1, max: 2 }
              acceleratorManufacturers: [nvidia]
              acceleratorNames: [t4]
              acceleratorTypes: [gpu]
              acceleratorTotalMemoryMib: { min: 1024, max: 2048 }
              onDemandMaxPricePercentageOverLowestPrice: 30
              spotMaxPricePercentageOverLowestPrice: 60
          - instanceRequirements!:
              vcpuCount: { min: 16 }
              memoryMib: { min: 2048 }
              allowedInstanceTypes: ["m5.*"]
              maxSpotPriceAsPercentageOfOptimalOnDemandPrice: 70

  legacy:
    <<: [&empty { kind: AutoScalingGroup, minSize: 0, maxSize: 1 }, &byName { launchTemplate?: { name!: "@ID@" } }]
    launchConfiguration: "@ID@"
  templated: { <<: *empty, launchTemplate: { name: "@ID@" }, launchConfiguration?: "@ID@" }
  unmixed:
    <<: [*empty, *byName]
    mixedInstancesPolicy:
      launchTemplate:
        launchTemplateSpecification: { launchTemplateName: "@ID@" }
        overrides: [{ instanceType: m5.large }]

  hosts:
    kind: AutoScalingGroup
    minSize: 1
    maxSize: 1
    protectFromScaleIn!: true
    launchTemplate!:
      imageId: "@IMAGE@"
      instanceType!: t3.large
      iamInstanceProfile: { arn: "arn:aws:iam::123456789012:instance-profile/@ID@" }
      blockDeviceMappings:
        - { deviceName: /dev/xvda, ebs: { encrypted: true } }
        - { deviceName: /dev/sdb, virtualName: ephemeral0 }
        - { deviceName: /dev/sdc, noDevice: true }

  cluster:
    kind: EcsCluster
    containerInsights: enhanced
    securityGroups: ["${door.id}"]
    serviceConnectDefaults: { namespace: &namespace "arn:aws:servicediscovery:us-east-1:123456789012:namespace/ns-1" }
    capacityProviders!:
      - FARGATE
      - autoScalingGroupArn: ${hosts.arn}
        managedDraining: DISABLED
        managedTerminationProtection: ENABLED
        managedScaling:
          { targetCapacity: 80, minimumScalingStepSize: 2, maximumScalingStepSize: 3, instanceWarmupPeriod: 60 }
    defaultCapacityProviderStrategy: [{ capacityProvider: FARGATE, base: 1, weight: 2 }]
    tags: { tier: cluster }

  task:
    kind: EcsTaskDefinition
    cpu!: 256
    memory!: 512
    ephemeralStorage: { sizeInGib: 40 }
    runtimePlatform: { cpuArchitecture: ARM64, operatingSystemFamily: LINUX }
    proxyConfiguration: { type: APPMESH, containerName: app, properties: { AppPorts: 80 } }
    pidMode: task
    volumes: [{ name: scratch, configureAtLaunch: true }]
    logGroup: { retentionInDays: 7, kmsKeyId: "arn:aws:kms:us-east-1:123456789012:key/logs" }
    taskRole:
      managedPolicyArns: ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"]
      statements:
        - { Action: "ssmmessages:*", Resource: "*" }
        - Sid: Rest
          Effect: Deny
          NotAction: "ssmmessages:*"
          NotResource: "arn:aws:s3:::assets/*"
          Condition: { Bool: { "aws:SecureTransport": "false" } }
    executionRole:
      managedPolicyArns: ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"]
      statements: [{ Action: "s3:GetObject", Resource: "*" }]
    tags: { part: task }
    container!:
      name!: app
      image: nginx:1.27
      environment: { A: b }
      portMappings!: [{ containerPort!: 80, name!: http }]

  # These five have one field each, since any other change would register a new revision anyway.
  hosted:
    {
      kind: EcsTaskDefinition,
      networkMode: host,
      <<:
        &pasted {
          logGroup!: "@ID@",
          executionRoleArn!: "@ROLE@",
          memory!: 64,
          containerDefinitions!: [{ image: "nginx:1.27" }],
        },
    }
  shaken: { kind: EcsTaskDefinition, networkMode!: host, enableFaultInjection: true, <<: *pasted }
  driven:
    { kind: EcsTaskDefinition, volumes!: [{ name: a, dockerVolumeConfiguration!: { driver: rexray } }], <<: *pasted }
  scoped:
    { kind: EcsTaskDefinition, volumes!: [{ name: a, dockerVolumeConfiguration!: { scope: shared } }], <<: *pasted }
  launched: { kind: EcsTaskDefinition, volumes!: [{ name: a, configuredAtLaunch: true }], <<: *pasted }

  rich:
    kind: EcsTaskDefinition
    family: "@ID@"
    networkMode!: bridge
    cpu: 1024
    memory: 2048
    ephemeralStorage: { sizeInGiB: 30 }
    logGroup!: "@ID@"
    executionRoleArn: "@ROLE@"
    tags: [{ key: part, value: rich }]
    proxyConfiguration: { containerName: router, properties: [{ name: AppPorts, value: 80 }] }
    volumes:
      - { name: host, hostPath: /a }
      - { name: source, host: { sourcePath: /b } }
      - name: docker
        dockerVolumeConfiguration: { scope: shared, autoprovision: true, driverOpts: { a: b }, labels: { c: d } }
      - name: efs
        efsVolumeConfiguration:
          fileSystemId: fs-1
          rootDirectory: /
          transitEncryption: ENABLED
          transitEncryptionPort: 2999
          authorizationConfig: { accessPointId: fsap-1, iam: ENABLED }
      - name: fsx
        fsxWindowsFileServerVolumeConfiguration:
          fileSystemId: fs-2
          rootDirectory: share
          authorizationConfig: { credentialsParameter: "@SECRET@", domain: corp.example }
      - name: s3
        s3filesVolumeConfiguration:
          fileSystemArn: arn:aws:s3files:us-east-1:123456789012:file-system/fs-3
          accessPointArn: arn:aws:s3files:us-east-1:123456789012:file-system/fs-3/access-point/fsap-2
          rootDirectory: /data
          transitEncryptionPort: 2998
    containers!:
      router:
        image: fluent-bit:3
        memory!: 64
        memoryReservation: 32
        essential: false
        firelensConfiguration: { type: fluentbit, options: { enable-ecs-log-metadata: "false" } }
      app:
        image: nginx:1.27
        repositoryCredentials: { credentialsParameter: "@SECRET@" }
        cpu: 128
        memory: 256
        memoryReservation!: 128
        entryPoint: [sh, -c]
        command: [serve]
        workingDirectory: /srv
        user: "1000"
        environment: [{ name: A, value: b }]
        environmentFiles: [{ type: s3, value: "arn:aws:s3:::config/app.env" }]
        secrets: { TOKEN: "@SECRET@" }
        portMappings:
          - { containerPort: 80, hostPort: 8080, protocol: tcp, name: http, appProtocol: http }
          - { containerPortRange: 9000-9010 }
        healthCheck: { command: [CMD, "true"], interval: 10, timeout: 3, retries: 2, startPeriod: 5 }
        restartPolicy: { enabled: true, ignoredExitCodes: [0], restartAttemptPeriod: 120 }
        dependsOn: [{ containerName: router, condition: START }]
        startTimeout: 40
        stopTimeout: 50
        versionConsistency: disabled
        mountPoints: [{ sourceVolume: host, containerPath: /host, readOnly: true }]
        volumesFrom: [{ sourceContainer: router, readOnly: true }]
        logConfiguration:
          { logDriver: awsfirelens, options: { Name: stdout }, secretOptions: [{ name: key, valueFrom: "@SECRET@" }] }
        links: [router]
        hostname: app
        disableNetworking: true
        dnsServers: [10.0.0.2]
        dnsSearchDomains: [internal]
        extraHosts: [{ hostname: db, ipAddress: 10.0.0.9 }]
        privileged: true
        readonlyRootFilesystem: true
        interactive: true
        pseudoTerminal: true
        dockerLabels: { team: web }
        dockerSecurityOptions: [no-new-privileges]
        credentialSpecs: ["credentialspec:arn:aws:s3:::config/gmsa.json"]
        linuxParameters:
          capabilities: { add: [SYS_PTRACE], drop: [MKNOD] }
          devices: [{ hostPath: /dev/fuse, containerPath: /dev/fuse, permissions: [read] }]
          initProcessEnabled: true
          sharedMemorySize: 64
          tmpfs: [{ containerPath: /tmp, size: 32, mountOptions: [noexec] }]
          maxSwap: 16
          swappiness: 10
        ulimits: [{ name: nofile, softLimit: 1024, hardLimit: 4096 }]
        systemControls: [{ namespace: net.core.somaxconn, value: 512 }]
        resourceRequirements: [{ type: GPU, value: 1 }]

  other:
    kind: EcsTaskDefinition
    <<: *pasted
    ipcMode: task
    containerDefinitions!: [{ name: other, image: "nginx:1.27" }]
    taskRoleArn: "@ROLE@"
    requiresCompatibilities: [EC2]
    placementConstraints: [{ type: memberOf, expression: "attribute:ecs.instance-type =~ t3.*" }]

  api:
    kind: EcsService
    cluster!: ${cluster.arn}
    launchType!: FARGATE
    taskDefinition: ${task.arn}
    desiredCount: 2
    autoScaling: { minCapacity: 2, maxCapacity: 6, targetCpuPercent: 50, targetMemoryPercent: 70 }
    platformVersion: 1.4.0
    subnets: ["@SUBNET@"]
    assignPublicIp: false
    healthCheckGracePeriodSeconds: 45
    loadBalancers:
      - targetGroupArn: ${web.targetGroups.whole.arn}
        containerName: app
        containerPort: 80
        advancedConfiguration:
          alternateTargetGroupArn: ${web.targetGroups.sticky.arn}
          productionListenerRule: ${web.listeners.http.arn}
          testListenerRule: ${web.listeners.secure.arn}
          roleArn: "@ROLE@"
    serviceRegistries:
      {
        registryArn: "arn:aws:servicediscovery:us-east-1:123456789012:service/srv-1",
        port: 80,
        containerName: app,
        containerPort: 80,
      }
    serviceConnectConfiguration:
      enabled: true
      namespace: *namespace
      logConfiguration:
        { logDriver: splunk, options: { tag: api }, secretOptions: [{ name: splunk-token, valueFrom: "@SECRET@" }] }
      accessLogConfiguration: { format: TEXT }
      services: [{ portName: http, clientAlias: [{ port: 80, dnsName: api.internal }] }]
    vpcLatticeConfigurations:
      - {
          portName: http,
          roleArn: "@ROLE@",
          targetGroupArn: "arn:aws:vpc-lattice:us-east-1:123456789012:targetgroup/tg-1",
        }
    volumeConfiguration:
      name: scratch
      managedEbsVolume:
        roleArn: "@ROLE@"
        sizeInGb: 20
        snapshotId: snap-1
        volumeType: gp3
        fileSystemType: ext4
        iops: 3000
        throughput: 200
        volumeInitializationRate: 100
        encrypted: true
        kmsKeyId: key-1
        tagSpecifications: [{ resourceType: volume, propagateTags: SERVICE, tags: { use: scratch } }]
    deploymentConfiguration:
      strategy: CANARY
      bakeTimeInMinutes: 1
      canaryConfiguration: { canaryPercent: 12.5, canaryBakeTimeInMinutes: 0 }
      lifecycleHooks:
        - hookTargetArn: arn:aws:lambda:us-east-1:123456789012:function:check
          roleArn: "@ROLE@"
          lifecycleStages: [POST_SCALE_UP]
          hookDetails: { suite: smoke }
    deploymentCircuitBreaker: { enable: false, rollback: false }
    alarms: { alarmNames: ["@ID@"], enable: true, rollback: true }
    availabilityZoneRebalancing: DISABLED
    enableExecuteCommand: true
    enableEcsManagedTags: true
    propagateTags: SERVICE
    forceNewDeployment: true
    tags: [{ key: tier, value: api }]

  within:
    kind: EcsService
    cluster!: ${cluster.arn}
    taskDefinition: ${task.arn}
    capacityProviderStrategies!: [{ capacityProvider: FARGATE, base: 1, weight: 2 }]
    securityGroups: ["${inner.id}"]
    deploymentMinimumHealthyPercent: 0
    deploymentMaximumPercent: 100
    deploymentConfiguration!:
      strategy!: LINEAR
      bakeTimeInMinutes: 1
      linearConfiguration: { stepPercent: 50, stepBakeTimeInMinutes: 0 }
    serviceConnectConfiguration!:
      namespace!: *namespace
      logConfiguration!: { logDriver: json-file }
      accessLogConfiguration!: { format: JSON, includeQueryParameters: ENABLED }
      services!:
        - portName: http
          discoveryName: api
          ingressPortOverride: 8443
          clientAlias!: [{ port: 80, testTrafficRules: [{ header: { name: x-test, value: { exact: "1" } } }] }]
          timeout: { idleTimeoutSeconds: 60, perRequestTimeoutSeconds: 20 }
          tls:
            issuerCertAuthority:
              { awsPcaAuthorityArn: "arn:aws:acm-pca:us-east-1:123456789012:certificate-authority/1" }
            kmsKey: key-1
            roleArn: "@ROLE@"

  placed:
    kind: EcsService
    cluster!: ${cluster.arn}
    launchType!: EC2
    taskDefinition: ${other.arn}
    os: linux
    orderedPlacementStrategies: [{ type: binpack, field: memory }]
    placementConstraints: [{ type: memberOf, expression: "attribute:ecs.instance-type =~ t3.*" }]
