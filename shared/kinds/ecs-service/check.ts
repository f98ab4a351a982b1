import type { Service, ServiceDeployment, Task } from "@aws-sdk/client-ecs";

/** What a service must show. It is stored, and judged again for a later upload that changes nothing. */
export interface ServiceCheck {
  cluster: string;
  service: string;
  /** The revision asked for. Left out for a service of another owner, which is judged on whatever it runs. */
  taskDefinition?: string;
  /** What ECS reported up to this time is not about this deployment. */
  since: string;
  /**
   * The ECS deployment that this update replaces. `certain` is false where the change should start a new one,
   * but ECS may find it to be no change.
   */
  replaces?: { id: string; certain: boolean };
  /** This update makes the service, perhaps under the name of one that was just deleted. */
  isNew?: boolean;
  /** The ECS deployment that this one follows, once it has been seen. */
  deployment?: { id: string; createdAt: string };
  /** Where this update moves the desired count. It is dropped once a reading shows that. */
  count?: { min: number; max: number };
  /** The spec allows the service to have no tasks. */
  allowsZero?: boolean;
  /** What the provider cannot do, for `afterApply`. */
  mend?: { desiredCount?: number; removeHooks?: boolean };
}

export interface Target {
  id: string;
  port?: number;
  /** A target group's word for its health, such as `healthy`, `initial` or `draining`. */
  state: string;
  reason?: string;
}

export interface TargetSet {
  name: string;
  targets: Target[];
}

/** All but `service` are read only when the verdict needs them. */
export interface ServiceObservation {
  service?: Service;
  /** The service's latest rollout, as DescribeServiceDeployments gives it. */
  rollout?: ServiceDeployment;
  stoppedTasks?: Task[];
  runningTasks?: Task[];
  /** For each load balancer of the service: its target group and, where ECS shifts traffic, the alternate one. */
  balancers?: TargetSet[][];
  /** How many instances are registered in the cluster. */
  instances?: number;
}
