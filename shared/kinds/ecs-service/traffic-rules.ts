import type { Path, Problem, Siblings } from "../../spec/kind-schema.ts";
import { reject } from "../common/problems.ts";
import { isOpen } from "../ecs-cluster/fields.ts";
import { unknownName } from "../ecs-task-definition/rules.ts";
import type { Task } from "../ecs-task-definition/task.ts";
import { writtenService } from "./launch.ts";
import type { ServiceSpec } from "./schema.ts";

function portProblems(task: Task, target: { containerName?: string; containerPort?: number }, path: Path): Problem[] {
  const { containerName, containerPort } = target;
  const container = task.containers.find(({ name }) => name === containerName);
  const names = task.containers.map(({ name }) => name);
  if (!container) return unknownName("container", containerName, names, [...path, "containerName"]);
  const ports = (container.spec.portMappings ?? []).flatMap((mapping) => mapping.containerPort ?? []);
  const isKnown = containerPort === undefined || ports.includes(containerPort);
  return reject(
    !isKnown && [containerPort, ...ports].every(Number.isFinite),
    [...path, "containerPort"],
    `The container ${containerName} maps ${ports.length > 0 ? ports.join(", ") : "no port"}, not ${containerPort}. ` +
      "Add the port to its portMappings.",
  );
}

/** ECS registers an awsvpc task by its address, and any other by its instance. */
function targetTypeProblems(task: Task, index: number, siblings: Siblings): Problem[] {
  const balancer = siblings.referenced(writtenService(siblings).loadBalancers?.[index]?.targetGroupArn);
  const key = balancer?.attribute.match(/^targetGroups\.(.+)\.arn$/)?.[1] ?? "";
  const group = (balancer?.spec as { targetGroups?: Record<string, { targetType?: string }> })?.targetGroups?.[key];
  const [given, needed] = [group?.targetType ?? "instance", task.networkMode === "awsvpc" ? "ip" : "instance"];
  return reject(
    group && given !== needed && ![given, task.networkMode].some(isOpen),
    ["loadBalancers", index, "targetGroupArn"],
    `With ${task.networkMode} networking, the target group ${key} needs targetType: ${needed}.`,
  );
}

function namedPortProblems(
  { serviceConnectConfiguration, vpcLatticeConfigurations = [] }: ServiceSpec,
  task: Task,
): Problem[] {
  const names = task.containers.flatMap(({ spec }) => spec.portMappings ?? []).flatMap(({ name }) => name ?? []);
  const check = (users: { portName: string }[], ...path: Path): Problem[] =>
    users.flatMap(({ portName }, index) => unknownName("port named", portName, names, [...path, index, "portName"]));
  return [
    ...check(serviceConnectConfiguration?.services ?? [], "serviceConnectConfiguration", "services"),
    ...check(vpcLatticeConfigurations, "vpcLatticeConfigurations"),
  ];
}

/** What would keep traffic from reaching the tasks. `task` is left out where only AWS knows the definition. */
export function trafficProblems(spec: ServiceSpec, task: Task | undefined, siblings: Siblings): Problem[] {
  const { loadBalancers = [], serviceRegistries = [] } = spec;
  const general = loadBalancers.flatMap(({ targetGroupArn, elbName }, index) =>
    reject(
      !targetGroupArn === !elbName,
      ["loadBalancers", index],
      "A load balancer needs either targetGroupArn or elbName.",
    ),
  );
  if (!task) return general;

  const registryPath = ["serviceRegistries", ...(Array.isArray(serviceRegistries) ? [0] : [])];
  return [
    ...general,
    ...loadBalancers.flatMap((balancer, index) => [
      ...portProblems(task, balancer, ["loadBalancers", index]),
      ...targetTypeProblems(task, index, siblings),
    ]),
    ...[serviceRegistries].flat().flatMap((registry) => portProblems(task, registry, registryPath)),
    ...namedPortProblems(spec, task),
    ...reject(
      spec.iamRole && (task.networkMode === "awsvpc" || loadBalancers.length !== 1),
      ["iamRole"],
      "iamRole is only for a service with one load balancer and without awsvpc networking. Otherwise ECS uses its own role.",
    ),
  ];
}
