# Part of a request that every-field.yaml must cause, by action. Every value is text, as it is on the wire.
CreateVpc:
  - {
      CidrBlock: 10.8.0.0/20,
      TagSpecification: [{ Tag: [{ Key: Name, Value: every field }, { Key: team, Value: fleet }] }],
    }
CreateSubnet:
  - { CidrBlock: 10.8.1.0/24, AvailabilityZone: us-east-1b }
  - { CidrBlock: 10.8.8.0/24, AvailabilityZone: us-east-1a }
CreateSecurityGroup:
  - { GroupDescription: Front door, TagSpecification: [{ Tag: [{ Key: tier, Value: front }] }] }
AuthorizeSecurityGroupIngress:
  - IpPermissions:
      [{ IpProtocol: tcp, FromPort: 443, ToPort: 443, IpRanges: [{ CidrIp: 0.0.0.0/0, Description: Web }] }]
  - IpPermissions: [{ FromPort: 443, Ipv6Ranges: [{ CidrIpv6: "::/0" }] }]
  - IpPermissions: [{ IpProtocol: icmp, FromPort: 8, ToPort: -1, PrefixListIds: [{ PrefixListId: "@PREFIX_LIST@" }] }]
  - IpPermissions: [{ FromPort: 8080, ToPort: 8081, Groups: [{ GroupId: "@FRONT@" }] }]
  - { GroupId: "@BACK@", IpPermissions: [{ IpProtocol: -1, Groups: [{ GroupId: "@BACK@" }] }] }
AuthorizeSecurityGroupEgress:
  - { GroupId: "@BACK@", IpPermissions: [{ IpProtocol: udp, FromPort: 53, IpRanges: [{ CidrIp: 10.8.0.0/20 }] }] }

CreateLoadBalancer:
  - Type: application
    IpAddressType: ipv4
    SecurityGroups: ["@FRONT@"]
    CustomerOwnedIpv4Pool: ipv4pool-coip-0123
    IpamPools: { Ipv4IpamPoolId: ipam-pool-0123 }
    Tags: [{ Key: tier, Value: front }]
  - {
      Name: raw-@ID@,
      Type: network,
      Scheme: internal,
      SubnetMappings: [{ SubnetId: "@SUBNET@", PrivateIPv4Address: 172.31.0.9 }],
    }
  - { Type: gateway, Subnets: ["@SUBNET@"] }
ModifyCapacityReservation:
  - MinimumLoadBalancerCapacity: { CapacityUnits: 100 }
SetSecurityGroups:
  - EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic: off
ModifyLoadBalancerAttributes:
  - Attributes:
      access_logs.s3.enabled: true
      access_logs.s3.bucket: logs
      access_logs.s3.prefix: access
      connection_logs.s3.prefix: connections
      health_check_logs.s3.prefix: checks
      idle_timeout.timeout_seconds: 61
      client_keep_alive.seconds: 600
      deletion_protection.enabled: false
      routing.http.desync_mitigation_mode: strictest
      routing.http.drop_invalid_header_fields.enabled: true
      routing.http.x_amzn_tls_version_and_cipher_suite.enabled: true
      routing.http.xff_client_port.enabled: true
      routing.http.xff_header_processing.mode: preserve
      routing.http2.enabled: false
      waf.fail_open.enabled: true
  - Attributes: { routing.http.preserve_host_header.enabled: true }
  - Attributes:
      dns_record.client_routing_policy: availability_zone_affinity
      secondary_ips.auto_assigned.per_subnet: 2
      load_balancing.cross_zone.enabled: true
      zonal_shift.config.enabled: true
CreateTargetGroup:
  - TargetType: instance
    Protocol: HTTP
    ProtocolVersion: HTTP2
    Port: 8080
    TargetControlPort: 3000
    HealthCheckEnabled: true
    HealthCheckProtocol: HTTP
    HealthCheckPort: 8081
    HealthCheckPath: /ok
    Matcher: { HttpCode: 204 }
    HealthCheckIntervalSeconds: 10
    HealthCheckTimeoutSeconds: 4
    HealthyThresholdCount: 2
    UnhealthyThresholdCount: 5
    VpcId: "@VPC@"
    Tags: [{ Key: role, Value: app }, { Key: tier, Value: front }]
  - { Name: sticky-@ID@, TargetType: ip, IpAddressType: ipv4, Port: 80 }
  - { Protocol: GENEVE, Port: 6081 }
ModifyTargetGroupAttributes:
  - Attributes:
      deregistration_delay.timeout_seconds: 7
      load_balancing.algorithm.type: weighted_random
      load_balancing.algorithm.anomaly_mitigation: on
      load_balancing.cross_zone.enabled: true
      target_group_health.dns_failover.minimum_healthy_targets.count: 2
      target_group_health.dns_failover.minimum_healthy_targets.percentage: 40
      target_group_health.unhealthy_state_routing.minimum_healthy_targets.count: 2
      target_group_health.unhealthy_state_routing.minimum_healthy_targets.percentage: 30
  - Attributes:
      slow_start.duration_seconds: 45
      stickiness.enabled: true
      stickiness.type: app_cookie
      stickiness.app_cookie.cookie_name: cart
      stickiness.app_cookie.duration_seconds: 900
  - Attributes: { lambda.multi_value_headers.enabled: true }
  - Attributes:
      deregistration_delay.connection_termination.enabled: true
      preserve_client_ip.enabled: false
      proxy_protocol_v2.enabled: true
      target_health_state.unhealthy.connection_termination.enabled: false
      target_health_state.unhealthy.draining_interval_seconds: 12
  - Attributes: { target_failover.on_deregistration: rebalance, target_failover.on_unhealthy: rebalance }
CreateListener:
  - Port: 443
    Protocol: HTTPS
    Certificates: [{ CertificateArn: "@CERTIFICATE@" }]
    SslPolicy: ELBSecurityPolicy-FS-2018-06
    DefaultActions: [{ Type: forward }]
  - Port: 80
    DefaultActions:
      - RedirectConfig:
          { Protocol: HTTPS, Host: example.test, Port: 8443, Path: /new, Query: a=1, StatusCode: HTTP_302 }
  - { Port: 9000, Protocol: TCP }

CreateLaunchTemplate:
  - LaunchTemplateData:
      ImageId: "@IMAGE@"
      InstanceType: t3.micro
      UserData: ZWNobyBow6lsbG8gJHtIT01FfQ==
      IamInstanceProfile: { Name: "@ID@" }
      SecurityGroupId: ["@BACK@"]
      KeyName: ops
      Monitoring: { Enabled: true }
      CreditSpecification: { CpuCredits: standard }
      MetadataOptions:
        { HttpTokens: required, HttpPutResponseHopLimit: 2, HttpProtocolIpv6: enabled, InstanceMetadataTags: disabled }
      BlockDeviceMapping:
        - DeviceName: /dev/xvda
          Ebs:
            VolumeSize: 40
            VolumeType: gp3
            Iops: 3100
            Throughput: 130
            Encrypted: true
            KmsKeyId: arn:aws:kms:us-east-1:123456789012:key/disk
            SnapshotId: snap-0123
            VolumeInitializationRate: 150
            DeleteOnTermination: false
        - { DeviceName: /dev/sdb, VirtualName: ephemeral0 }
CreateAutoScalingGroup:
  - AutoScalingGroupName: plain-@ID@
    LaunchTemplate: { Version: 1 }
    AvailabilityZoneDistribution: { CapacityDistributionStrategy: balanced-only }
    CapacityReservationSpecification:
      CapacityReservationPreference: capacity-reservations-first
      CapacityReservationTarget: { CapacityReservationIds: [cr-0123] }
    Context: reserved
    DefaultCooldown: 120
    DefaultInstanceWarmup: 11
    HealthCheckType: ELB
    HealthCheckGracePeriod: 33
    InstanceMaintenancePolicy: { MinHealthyPercentage: 100, MaxHealthyPercentage: 200 }
    MaxInstanceLifetime: 86400
    PlacementGroup: spread
    NewInstancesProtectedFromScaleIn: true
    ServiceLinkedRoleARN: arn:aws:iam::123456789012:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling_own
    TerminationPolicies: [OldestInstance, Default]
    LoadBalancerNames: ["@ID@"]
    TargetGroupARNs: ["@APP@"]
    Tags: [{ Key: owner, Value: ops, PropagateAtLaunch: false }, { Key: team, Value: fleet, PropagateAtLaunch: true }]
  - MinSize: 2
    MaxSize: 8
    CapacityRebalance: true
    TargetGroupARNs: ["@TCP@"]
    Tags: [{ Key: shift, Value: day, PropagateAtLaunch: true }]
    MixedInstancesPolicy:
      InstancesDistribution:
        OnDemandAllocationStrategy: lowest-price
        OnDemandBaseCapacity: 1
        OnDemandPercentageAboveBaseCapacity: 25
        SpotAllocationStrategy: lowest-price
        SpotInstancePools: 3
        SpotMaxPrice: 0.10
      LaunchTemplate:
        LaunchTemplateSpecification: { LaunchTemplateName: "@ID@", Version: 1 }
        Overrides:
          - { InstanceType: m5.large, WeightedCapacity: 2 }
          - { InstanceType: m7g.large, WeightedCapacity: 1, LaunchTemplateSpecification: { Version: 1 } }
  - DesiredCapacityType: vcpu
    MixedInstancesPolicy:
      LaunchTemplate:
        LaunchTemplateSpecification: { Version: 1 }
        Overrides:
          - InstanceRequirements:
              VCpuCount: { Min: 2, Max: 8 }
              MemoryMiB: { Min: 2048 }
              MemoryGiBPerVCpu: { Min: 0.5, Max: 4 }
              CpuManufacturers: [amd]
              InstanceGenerations: [current]
              ExcludedInstanceTypes: ["t2.*"]
              BareMetal: excluded
              BurstablePerformance: included
              RequireHibernateSupport: true
              LocalStorage: required
              LocalStorageTypes: [ssd]
              TotalLocalStorageGB: { Min: 10 }
              BaselineEbsBandwidthMbps: { Min: 100 }
              NetworkBandwidthGbps: { Min: 1.5 }
              NetworkInterfaceCount: { Max: 4 }
              AcceleratorCount: { Min: 1 }
              AcceleratorManufacturers: [nvidia]
              AcceleratorNames: [t4]
              AcceleratorTypes: [gpu]
              AcceleratorTotalMemoryMiB: { Min: 1024 }
              OnDemandMaxPricePercentageOverLowestPrice: 30
              SpotMaxPricePercentageOverLowestPrice: 60
  - { LaunchConfigurationName: "@ID@", AvailabilityZones: [us-east-1a] }
PutLifecycleHook:
  - LifecycleHookName: drain
    LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
    HeartbeatTimeout: 30
    DefaultResult: CONTINUE
    NotificationTargetARN: arn:aws:sns:us-east-1:123456789012:drain
    RoleARN: arn:aws:iam::123456789012:role/existing
    NotificationMetadata: leaving
UpdateAutoScalingGroup:
  - { AutoScalingGroupName: plain-@ID@, MinSize: 1, MaxSize: 5, DesiredCapacity: 2 }
SuspendProcesses:
  - ScalingProcesses: [AZRebalance]
EnableMetricsCollection:
  - { Metrics: [GroupInServiceCapacity], Granularity: 1Minute }
PutWarmPool:
  - { PoolState: Running, MinSize: 1, MaxGroupPreparedCapacity: 4, InstanceReusePolicy: { ReuseOnScaleIn: true } }
