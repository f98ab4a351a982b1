# yaml-language-server: $schema=../schemas/spec.schema.json
version: 1
description: Two nginx tasks on Fargate, in the default VPC and with no inbound traffic
resources:
  cluster:
    kind: EcsCluster
  web:
    kind: EcsService
    cluster: ${cluster.arn}
    launchType: FARGATE
    desiredCount: 2
    taskDefinition:
      cpu: 256
      memory: 512
      container:
        image: nginx:1.27
outputs:
  service: ${web.name}
