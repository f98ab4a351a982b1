# One file for staging and production:
#   landfall deploy examples/environments.yaml --stack staging/api --set tag=1.27
#   landfall promote staging/api prod/api
version: 1
variables:
  tag: { keep: true, default: "1.27", description: The image to run }
  count: { default: 1 }
  size:
    default: { cpu: 256, memory: 512 }
  logLevel: { default: debug }
environments:
  staging/: {}
  prod/:
    count: 4
    size: { cpu: 512, memory: 1024 }
    logLevel: warn
resources:
  cluster:
    kind: EcsCluster
  api:
    kind: EcsService
    cluster: ${cluster.arn}
    launchType: FARGATE
    desiredCount: ${var.count}
    taskDefinition:
      cpu: ${var.size.cpu}
      memory: ${var.size.memory}
      container:
        image: nginx:${var.tag}
        environment:
          LOG_LEVEL: ${var.logLevel}
outputs:
  service: ${api.name}
