# yaml-language-server: $schema=../schemas/spec.schema.json
version: 1
description: Workers on Spot, with a small On-Demand base, in a network of their own

resources:
  network:
    kind: Network
    numberOfAvailabilityZones: 3
    # The workers use public subnets and admit no inbound traffic, which saves the cost of a NAT gateway.
    natGateways: None

  workers:
    kind: AutoScalingGroup
    vpcZoneIdentifiers: ${network.publicSubnetIds}
    # Sizes count weights: here, one unit is two vCPUs.
    minSize: 2
    maxSize: 20
    desiredCapacity: 6
    capacityRebalance: true
    mixedInstancesPolicy:
      instancesDistribution:
        onDemandBaseCapacity: 2
        onDemandPercentageAboveBaseCapacity: 0
        spotAllocationStrategy: price-capacity-optimized
      launchTemplate:
        launchTemplateSpecification:
          # Read at each deployment. When it names a newer image, the instances are replaced.
          imageId: /aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64
          userData: |
            #!/bin/bash
            echo "worker 1 is starting"
        overrides:
          - { instanceType: m6i.large, weightedCapacity: 1 }
          - { instanceType: m5.large, weightedCapacity: 1 }
          - { instanceType: m6i.xlarge, weightedCapacity: 2 }
          - { instanceType: m5.xlarge, weightedCapacity: 2 }
    instanceRefresh:
      preferences:
        # Start each new instance before ending an old one.
        minHealthyPercentage: 100
        maxHealthyPercentage: 150
        instanceWarmup: 60

outputs:
  group: ${workers.name}
