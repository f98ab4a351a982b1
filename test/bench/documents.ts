export const TRUST = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "ecs-tasks.amazonaws.com" } }],
});

export function definitionsFor(image, logGroup) {
  const options = { "awslogs-group": logGroup, "awslogs-region": "us-east-1", "awslogs-stream-prefix": "container" };
  return JSON.stringify([
    { name: "container", image, essential: true, logConfiguration: { logDriver: "awslogs", options } },
  ]);
}
