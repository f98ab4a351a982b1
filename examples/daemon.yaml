# yaml-language-server: $schema=../schemas/spec.schema.json
version: 1
description: A metrics agent that runs once on every instance of a cluster

resources:
  hosts:
    kind: AutoScalingGroup
    minSize: 2
    maxSize: 4
    launchTemplate:
      instanceType: t3.small

  cluster:
    kind: EcsCluster
    capacityProviders:
      - ${hosts.arn}

  agent:
    kind: EcsService
    cluster: ${cluster.arn}
    schedulingStrategy: DAEMON
    # Replace the agent on half of the instances at a time.
    deploymentMinimumHealthyPercent: 50
    taskDefinition:
      networkMode: host
      pidMode: host
      volumes:
        - { name: root, hostPath: / }
      container:
        name: node-exporter
        image: prom/node-exporter:v1.8.2
        command: [--path.rootfs=/host]
        memoryReservation: 64
        mountPoints:
          - { sourceVolume: root, containerPath: /host, readOnly: true }

outputs:
  service: ${agent.name}
