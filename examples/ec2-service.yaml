# yaml-language-server: $schema=../schemas/spec.schema.json
version: 1
description: A service on EC2 instances, which ECS adds and removes as its tasks need them

resources:
  # As a cluster's capacity, a group gets the ECS-optimised image, a role and the user data that joins the cluster.
  hosts:
    kind: AutoScalingGroup
    minSize: 1
    maxSize: 4
    launchTemplate:
      instanceType: t3.medium

  cluster:
    kind: EcsCluster
    capacityProviders:
      - ${hosts.arn}
    defaultCapacityProviderStrategy:
      - capacityProvider: ${hosts.arn}

  # With no launchType, the service follows the cluster's default strategy.
  worker:
    kind: EcsService
    cluster: ${cluster.arn}
    desiredCount: 2
    orderedPlacementStrategies:
      - { type: spread, field: "attribute:ecs.availability-zone" }
      - { type: binpack, field: memory }
    taskDefinition:
      networkMode: bridge
      container:
        image: nginx:1.27
        cpu: 256
        memoryReservation: 256
        environment:
          NGINX_ENTRYPOINT_QUIET_LOGS: 1

outputs:
  service: ${worker.name}
  logs: ${worker.logGroupName}
