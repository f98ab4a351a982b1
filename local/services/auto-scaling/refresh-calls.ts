import { randomUUID } from "node:crypto";
import type * as Api from "@aws-sdk/client-auto-scaling";
import { namesLaunchSettings, resolveBlueprint } from "./blueprint.ts";
import { endRefresh, rollBack, toReplace } from "./refresh.ts";
import { findGroup } from "./scaler.ts";
import {
  activeRefresh,
  type Group,
  later,
  type Operations,
  type Refresh,
  refuse,
  type Scene,
  type Wire,
} from "./state.ts";
import { page, viewRefresh } from "./views.ts";

const PENDING_MS = 100;
const CANCEL_MS = 200;

function running(group: Group): Refresh {
  const refresh = activeRefresh(group);
  if (refresh && refresh.status !== "Cancelling") return refresh;
  return refuse(
    `No in progress or pending Instance Refresh found for Auto Scaling group ${group.name}`,
    "ActiveInstanceRefreshNotFound",
  );
}

function checkRollback({ blueprint }: Group, hasGoal: boolean): void {
  if (!hasGoal) refuse("The request isn't valid. A rollback needs an instance refresh with a desired configuration.");
  const { LaunchTemplate, MixedInstancesPolicy } = blueprint.settings;
  const template = LaunchTemplate ?? MixedInstancesPolicy?.LaunchTemplate?.LaunchTemplateSpecification;
  if (template && !/^\d+$/.test(template.Version ?? "")) {
    refuse(
      "The request isn't valid. A rollback isn't supported when the group uses the $Latest or $Default version of its launch template.",
    );
  }
}

function namesTemplateTwice(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return (
    ("LaunchTemplateId" in value && "LaunchTemplateName" in value) || Object.values(value).some(namesTemplateTwice)
  );
}

async function start(request: Wire<Api.StartInstanceRefreshType>, scene: Scene): Promise<object> {
  const { AutoScalingGroupName, DesiredConfiguration = {}, Strategy = "Rolling" } = request;
  const hasGoal = namesLaunchSettings(DesiredConfiguration);
  if (namesTemplateTwice(DesiredConfiguration)) {
    refuse("Valid requests must contain either launchTemplateId or LaunchTemplateName");
  }
  const settings = hasGoal ? DesiredConfiguration : findGroup(scene, AutoScalingGroupName).blueprint.settings;
  const blueprint = await resolveBlueprint(settings, scene.context.cloud(scene));

  const group = findGroup(scene, AutoScalingGroupName);
  if (activeRefresh(group)) {
    refuse(
      "An Instance Refresh is already in progress and blocks the execution of this Instance Refresh.",
      "InstanceRefreshInProgress",
    );
  }
  const preferences = {
    MinHealthyPercentage: "90",
    ...group.settings.InstanceMaintenancePolicy,
    SkipMatching: "false",
    AutoRollback: "false",
    ScaleInProtectedInstances: "Wait",
    StandbyInstances: "Wait",
    ...request.Preferences,
  };
  if (preferences.AutoRollback === "true") checkRollback(group, hasGoal);
  if (!hasGoal) group.blueprint = blueprint;

  const now = scene.context.now();
  const goal = { preferences, desired: hasGoal ? blueprint : undefined };
  const old = toReplace(group, goal);
  const id = randomUUID();
  group.refreshes.unshift({
    id,
    ...goal,
    status: "Pending",
    strategy: Strategy,
    startedAt: now,
    resumeAt: later(group, now, PENDING_MS),
    old,
    remaining: old.length,
    launched: [],
    checkpoint: 0,
  });
  return { InstanceRefreshId: id };
}

export const refreshOperations: Operations = {
  StartInstanceRefresh: start,

  DescribeInstanceRefreshes: (request: Wire<Api.DescribeInstanceRefreshesType>, scene) => {
    const group = findGroup(scene, request.AutoScalingGroupName);
    const asked = group.refreshes.filter(({ id }) => request.InstanceRefreshIds?.includes(id) ?? true);
    return page(
      "InstanceRefreshes",
      asked.map((refresh) => viewRefresh(group, refresh)),
      request,
    );
  },

  CancelInstanceRefresh: (request: Wire<Api.CancelInstanceRefreshType>, scene) => {
    const group = findGroup(scene, request.AutoScalingGroupName);
    const refresh = running(group);
    const now = scene.context.now();
    if (request.WaitForTransitioningInstances === "false") {
      endRefresh(group, refresh, "Cancelled", now, "Cancelled due to user request.");
    } else {
      refresh.status = "Cancelling";
      refresh.resumeAt = later(group, now, CANCEL_MS);
    }
    return { InstanceRefreshId: refresh.id };
  },

  RollbackInstanceRefresh: (request: Wire<Api.RollbackInstanceRefreshType>, scene) => {
    const group = findGroup(scene, request.AutoScalingGroupName);
    const refresh = running(group);
    checkRollback(group, refresh.desired !== undefined);
    if (!refresh.rollback) rollBack(group, refresh, "Rollback due to user request.", scene.context.now());
    return { InstanceRefreshId: refresh.id };
  },
};
