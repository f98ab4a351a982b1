# yaml-language-server: $schema=../schemas/spec.schema.json
version: 1
description: An EKS cluster with managed and self-managed nodes, registered with Harness Cluster Orchestrator

resources:
  network:
    kind: Network
    numberOfAvailabilityZones: 2
    natGateways: Single

  cluster:
    kind: EksCluster
    version: "1.34"
    vpcId: ${network.vpcId}
    publicSubnetIds: ${network.publicSubnetIds}
    privateSubnetIds: ${network.privateSubnetIds}
    createOidcProvider: true
    accessEntries:
      admins:
        principalArn: arn:aws:iam::123456789012:role/platform-admins
        accessPolicies:
          everything:
            policyArn: arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy
            accessScope: { type: cluster }
    skipDefaultNodeGroup: true
    managedNodeGroups:
      system:
        instanceTypes: [m7g.large]
        scalingConfig: { minSize: 2, desiredSize: 2, maxSize: 4 }
    nodeGroups:
      batch:
        instanceType: c7i.xlarge
        minSize: 0
        desiredCapacity: 1
        maxSize: 10
        taints:
          dedicated: { value: batch, effect: NoSchedule }
    vpcCniOptions:
      enablePrefixDelegation: true
    addons:
      metrics-server: {}

  orchestrator:
    kind: HarnessOrchestrator
    accountId: myAccountId
    apiKeySecret: arn:aws:secretsmanager:us-east-1:123456789012:secret:harness-api-key
    clusterEndpoint: ${cluster.endpoint}
    k8sConnectorId: platform_cost_access
    distribution:
      baseOndemandCapacity: 1
      ondemandReplicaPercentage: 30
    binpacking:
      disruption:
        criteria: WhenEmptyOrUnderutilized
        delay: 10m
        budgets:
          - nodes: 10%
    replacementSchedule:
      windowType: Custom
      appliesTo: { consolidation: true, harnessPodEviction: true, reverseFallback: false }
      windowDetails: { days: [SAT, SUN], timeZone: Europe/Berlin, allDay: true }

outputs:
  cluster: ${cluster.name}
  kubeconfig: ${cluster.kubeconfig}
  systemNodes: ${cluster.managedNodeGroups.system.name}
  batchNodes: ${cluster.nodeGroups.batch.name}
  oidcProviderArn: ${cluster.oidcProviderArn}
  orchestratorId: ${orchestrator.id}
