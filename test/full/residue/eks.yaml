# As sample.yaml, for EKS.
version: 1
allowDestroy: [eks]
resources:
  eks:
    kind: EksCluster
    version!: "1.33"
    subnetIds: ["@SUBNET@", "@OTHER_SUBNET@"]
    endpointPrivateAccess: true
    publicAccessCidrs: [203.0.113.0/24]
    enabledClusterLogTypes: [api, audit]
    deletionProtection: true
    upgradePolicy: { supportType: STANDARD }
    createOidcProvider: true
    createInstanceRole: true
    tags: { tier: eks }
    clusterTags: { part: control-plane }
    clusterSecurityGroupTags: { part: control-plane }
    nodeSecurityGroupTags: { part: nodes }
    accessEntries!:
      kept:
        principalArn: arn:aws:iam::123456789012:role/kept
        type: STANDARD
        kubernetesGroups: [readers]
        tags: { team: web }
        accessPolicies:
          view:
            policyArn: arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy
            accessScope: { type: namespace, namespaces: [web] }

    instanceType: t3.large
    minSize: 0
    maxSize: 3
    desiredCapacity: 1
    nodeAmiId: "@IMAGE@"
    nodeSubnetIds: ["@SUBNET@"]
    nodeAssociatePublicIpAddress: false
    nodePublicKey: &key ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    nodeRootVolumeSize: 40
    nodeRootVolumeEncrypted: true
    nodeUserData: "#!/bin/sh"

    nodeGroups!:
      own:
        instanceType: g5.xlarge
        minSize: 0
        maxSize: 3
        desiredCapacity: 1
        amiType: AL2023_x86_64_NVIDIA
        operatingSystem: AL2023
        gpu: true
        version: "1.32"
        labels: { pool: own }
        taints: { dedicated: { value: gpu, effect: NoSchedule } }
        kubeletExtraArgs: --max-pods=20
        nodeadmExtraOptions: [{ contentType: text/x-shellscript, content: "#!/bin/sh" }]
        spotPrice: 0.05
        minRefreshPercentage: 90
        instanceProfileName: "@ID@"
        nodeSubnetIds: ["@SUBNET@"]
        nodeAssociatePublicIpAddress: false
        keyName: ops
        nodeUserData: "#!/bin/sh"
        nodeRootVolumeSize: 40
        nodeRootVolumeType: gp3
        nodeRootVolumeEncrypted: true
        nodeRootVolumeThroughput: 200
        nodeRootVolumeDeleteOnTermination: false
        enableDetailedMonitoring: true
        autoScalingGroupTags: { pool: own }
        launchTemplateTagSpecifications: [{ resourceType: volume, tags: { pool: own } }]
      scripted:
        amiId: "@IMAGE@"
        nodePublicKey: *key
        nodeUserDataOverride: "#!/bin/sh"
        nodeRootVolumeType: io1
        nodeRootVolumeIops: 200
        ignoreScalingChanges: true

    managedNodeGroups!:
      updated:
        scalingConfig: { minSize: 0, maxSize: 3, desiredSize: 1 }
        labels: { pool: updated }
        taints: [{ key: dedicated, value: web, effect: NO_SCHEDULE }]
        forceUpdateVersion: true
        tags: { pool: updated }
      replaced:
        nodeGroupNamePrefix: spot-
        instanceTypes: [g5.xlarge]
        capacityType: SPOT
        diskSize: 40
        amiType: AL2023_x86_64_NVIDIA
        operatingSystem: AL2023
        gpu: true
        nodeRoleArn: "@ROLE@"
        subnetIds: ["@SUBNET@"]
        remoteAccess: { ec2SshKey: ops, sourceSecurityGroupIds: ["@GROUP@"] }
      templated:
        nodeGroupName: templated
        amiId: "@IMAGE@"
        kubeletExtraArgs: --max-pods=20
        nodeadmExtraOptions: [{ contentType: text/x-shellscript, content: "#!/bin/sh" }]
        enableIMDSv2: true
        ignoreScalingChanges: true

    vpcCniOptions:
      addonVersion: v1.33.1-eksbuild.2
      configurationValues: { env: { MINIMUM_IP_TARGET: "4" } }
      resolveConflictsOnCreate: NONE
      resolveConflictsOnUpdate: PRESERVE
      serviceAccountRoleArn: "@ROLE@"
      warmEniTarget: 2
      warmIpTarget: 3
      warmPrefixTarget: 2
      enablePrefixDelegation: true
      enablePodEni: true
      enableNetworkPolicy: true
      eniMtu: 1500
      eniConfigLabelDef: zone
      cniCustomNetworkCfg: true
      externalSnat: true
      cniConfigureRpfilter: false
      disableTcpEarlyDemux: true
      nodePortSupport: false
      vethPrefix: pod
      logLevel: WARN
      logFile: stdout
    kubeProxyAddonOptions: &core
      enabled: true
      version: v1.33.1-eksbuild.2
      configurationValues: { resources: { limits: { memory: 200Mi } } }
      resolveConflictsOnCreate: NONE
      resolveConflictsOnUpdate: PRESERVE
    corednsAddonOptions: *core
    addons!:
      eks-pod-identity-agent:
        addonVersion: v1.33.1-eksbuild.2
        configurationValues: { resources: { limits: { memory: 200Mi } } }
        resolveConflictsOnCreate: NONE
        resolveConflictsOnUpdate: PRESERVE
        serviceAccountRoleArn: "@ROLE@"
        podIdentityAssociations: [{ serviceAccount: agent, roleArn: "@ROLE@" }]
        preserve: true
        tags: { part: agent }
