# The fields of the four kinds, as far as they go together and the local provider knows them.
# The test fills in the words between @ signs.
version: 1
tags: { team: fleet }
resources:
  net:
    kind: Network
    cidrBlock: 10.8.0.0/20
    numberOfAvailabilityZones: 2
    natGateways: Single
    tags: { Name: every field }

  front:
    kind: SecurityGroup
    vpcId: ${net.vpcId}
    description: Front door
    tags: { tier: front }
    ingress:
      - {
          protocol: tcp,
          fromPort: 443,
          toPort: 443,
          cidrBlocks: [0.0.0.0/0],
          ipv6CidrBlocks: ["::/0"],
          description: Web,
        }
      - { fromPort: 80, cidrBlocks: [0.0.0.0/0] }
      - { protocol: icmp, fromPort: 8, prefixListIds: ["@PREFIX_LIST@"] }

  back:
    kind: SecurityGroup
    vpcId: ${net.vpcId}
    ingress:
      - { fromPort: 8080, toPort: 8081, securityGroups: ["${front.id}"] }
      - { protocol: all, self: true }
    egress:
      - { protocol: udp, fromPort: 53, cidrBlocks: ["${net.cidrBlock}"] }

  web:
    kind: LoadBalancer
    namePrefix: web-
    loadBalancerType: application
    internal: false
    ipAddressType: ipv4
    subnets: ${net.publicSubnetIds}
    securityGroups: ["${front.id}"]
    accessLogs: { bucket: logs, prefix: access }
    connectionLogs: { bucket: logs, prefix: connections }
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
    customerOwnedIpv4Pool: ipv4pool-coip-0123
    ipamPools: { ipv4IpamPoolId: ipam-pool-0123 }
    enableDeletionProtection: false
    minimumLoadBalancerCapacity: { capacityUnits: 100 }
    tags: { tier: front }
    targetGroups:
      app:
        namePrefix: app-
        targetType: instance
        protocol: HTTP
        protocolVersion: HTTP2
        port: 8080
        targetControlPort: 3000
        deregistrationDelay: 7
        loadBalancingAlgorithmType: weighted_random
        loadBalancingAnomalyMitigation: "on"
        loadBalancingCrossZoneEnabled: true
        healthCheck:
          {
            enabled: true,
            protocol: HTTP,
            port: 8081,
            path: /ok,
            matcher: 204,
            interval: 10,
            timeout: 4,
            healthyThreshold: 2,
            unhealthyThreshold: 5,
          }
        targetGroupHealth:
          dnsFailover: { minimumHealthyTargetsCount: 2, minimumHealthyTargetsPercentage: 40 }
          unhealthyStateRouting: { minimumHealthyTargetsCount: 2, minimumHealthyTargetsPercentage: 30 }
        tags: { role: app }
      sticky:
        name: sticky-@ID@
        targetType: ip
        ipAddressType: ipv4
        vpcId: ${net.vpcId}
        slowStart: 45
        stickiness: { type: app_cookie, enabled: true, cookieName: cart, cookieDuration: 900 }
      function: { targetType: lambda, lambdaMultiValueHeadersEnabled: true }
    listeners:
      secure:
        {
          port: 443,
          protocol: HTTPS,
          certificateArn: "@CERTIFICATE@",
          sslPolicy: ELBSecurityPolicy-FS-2018-06,
          targetGroup: app,
        }
      plain:
        redirect: { protocol: HTTPS, host: example.test, port: 8443, path: /new, query: a=1, statusCode: HTTP_302 }

  raw:
    kind: LoadBalancer
    name: raw-@ID@
    loadBalancerType: network
    internal: true
    subnetMappings: [{ subnetId: "@SUBNET@", privateIpv4Address: 172.31.0.9 }]
    dnsRecordClientRoutingPolicy: availability_zone_affinity
    enforceSecurityGroupInboundRulesOnPrivateLinkTraffic: "off"
    secondaryIpsAutoAssignedPerSubnet: 2
    enableCrossZoneLoadBalancing: true
    enableZonalShift: true
    targetGroups:
      tcp:
        port: 9000
        connectionTermination: true
        preserveClientIp: false
        proxyProtocolV2: true
        targetHealthStates: [{ enableUnhealthyConnectionTermination: false, unhealthyDrainingInterval: 12 }]
    listeners:
      tcp: { port: 9000, targetGroup: tcp }

  inspect:
    kind: LoadBalancer
    loadBalancerType: gateway
    targetGroups:
      appliances:
        targetFailovers: [{ onDeregistration: rebalance, onUnhealthy: rebalance }]
    listeners:
      all: { targetGroup: appliances }

  plain:
    kind: AutoScalingGroup
    name: plain-@ID@
    minSize: 1
    maxSize: 5
    desiredCapacity: 2
    vpcZoneIdentifiers: ${net.privateSubnetIds}
    availabilityZoneDistribution: { capacityDistributionStrategy: balanced-only }
    launchTemplate:
      imageId: "@IMAGE@"
      instanceType: t3.micro
      userData: echo héllo ${HOME}
      iamInstanceProfile: { name: "@ID@" }
      vpcSecurityGroupIds: ["${back.id}"]
      keyName: ops
      monitoring: { enabled: true }
      creditSpecification: { cpuCredits: standard }
      metadataOptions: { httpPutResponseHopLimit: 2, httpProtocolIpv6: enabled, instanceMetadataTags: disabled }
      blockDeviceMappings:
        - deviceName: /dev/xvda
          ebs:
            volumeSize: 40
            volumeType: gp3
            iops: 3100
            throughput: 130
            encrypted: true
            kmsKeyId: arn:aws:kms:us-east-1:123456789012:key/disk
            snapshotId: snap-0123
            volumeInitializationRate: 150
            deleteOnTermination: false
        - { deviceName: /dev/sdb, virtualName: ephemeral0 }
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
    initialLifecycleHooks:
      - name: drain
        lifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
        heartbeatTimeout: 30
        defaultResult: CONTINUE
        notificationTargetArn: arn:aws:sns:us-east-1:123456789012:drain
        roleArn: arn:aws:iam::123456789012:role/existing
        notificationMetadata: leaving
    instanceMaintenancePolicy: { minHealthyPercentage: 100, maxHealthyPercentage: 200 }
    maxInstanceLifetime: 86400
    placementGroup: spread
    protectFromScaleIn: true
    serviceLinkedRoleArn: arn:aws:iam::123456789012:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling_own
    suspendedProcesses: [AZRebalance]
    terminationPolicies: [OldestInstance, Default]
    warmPool:
      { poolState: Running, minSize: 1, maxGroupPreparedCapacity: 4, instanceReusePolicy: { reuseOnScaleIn: true } }
    loadBalancers: ["@ID@"]
    targetGroupArns: ["${web.targetGroups.app.arn}"]
    forceDelete: true
    forceDeleteWarmPool: true
    tags: [{ key: owner, value: ops, propagateAtLaunch: false }]
    waitForCapacityTimeout: 5m
    minElbCapacity: 1
    waitForElbCapacity: 2
    ignoreFailedScalingActivities: true

  mixed:
    kind: AutoScalingGroup
    namePrefix: mixed-
    minSize: 2
    maxSize: 8
    capacityRebalance: true
    trafficSources: [{ identifier: "${raw.targetGroups.tcp.arn}" }]
    minElbCapacity: 1
    forceDelete: true
    tags: { shift: day }
    mixedInstancesPolicy:
      instancesDistribution:
        onDemandAllocationStrategy: lowest-price
        onDemandBaseCapacity: 1
        onDemandPercentageAboveBaseCapacity: 25
        spotAllocationStrategy: lowest-price
        spotInstancePools: 3
        spotMaxPrice: 0.10
      launchTemplate:
        launchTemplateSpecification: { launchTemplateName: "@ID@", version: 1 }
        overrides:
          - { instanceType: m5.large, weightedCapacity: 2 }
          - instanceType: m7g.large
            weightedCapacity: 1
            launchTemplateSpecification: { imageId: "@IMAGE@" }
    instanceRefresh:
      strategy: Rolling
      triggers: [tags]
      preferences:
        minHealthyPercentage: 50
        maxHealthyPercentage: 150
        instanceWarmup: 0
        checkpointPercentages: [50, 100]
        checkpointDelay: 0
        skipMatching: false
        autoRollback: true
        alarmSpecification: { alarms: ["@ID@"] }
        scaleInProtectedInstances: Refresh
        standbyInstances: Terminate

  chosen:
    kind: AutoScalingGroup
    minSize: 0
    maxSize: 16
    desiredCapacityType: vcpu
    forceDelete: true
    mixedInstancesPolicy:
      launchTemplate:
        launchTemplateSpecification: { launchTemplateName: "@ID@" }
        overrides:
          - instanceRequirements:
              vcpuCount: { min: 2, max: 8 }
              memoryMib: { min: 2048 }
              memoryGibPerVcpu: { min: 0.5, max: 4 }
              cpuManufacturers: [amd]
              instanceGenerations: [current]
              excludedInstanceTypes: ["t2.*"]
              bareMetal: excluded
              burstablePerformance: included
              requireHibernateSupport: true
              localStorage: required
              localStorageTypes: [ssd]
              totalLocalStorageGb: { min: 10 }
              baselineEbsBandwidthMbps: { min: 100 }
              networkBandwidthGbps: { min: 1.5 }
              networkInterfaceCount: { max: 4 }
              acceleratorCount: { min: 1 }
              acceleratorManufacturers: [nvidia]
              acceleratorNames: [t4]
              acceleratorTypes: [gpu]
              acceleratorTotalMemoryMib: { min: 1024 }
              onDemandMaxPricePercentageOverLowestPrice: 30
              spotMaxPricePercentageOverLowestPrice: 60

  legacy:
    kind: AutoScalingGroup
    minSize: 1
    maxSize: 1
    availabilityZones: [us-east-1a]
    launchConfiguration: "@ID@"
    waitForCapacityTimeout: 0
    forceDelete: true

outputs:
  tcp: ${raw.targetGroups.tcp.arn}
  mixed: ${mixed.name}
  warm: ${plain.warmPoolSize}
  predicted: ${plain.predictedCapacity}
  vpc: ${net.vpcId}
  subnets: ${net.privateSubnetIds}
  front: ${front.id}
  back: ${back.id}
  app: ${web.targetGroups.app.arn}
  site: ${web.dnsName}
  zone: ${web.zoneId}
