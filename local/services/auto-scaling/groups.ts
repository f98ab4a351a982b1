import { randomUUID } from "node:crypto";
import type * as Api from "@aws-sdk/client-auto-scaling";
import { clamp, pick } from "es-toolkit";
import { namesLaunchSettings, resolveBlueprint, resolveZones } from "./blueprint.ts";
import { putHook } from "./instances.ts";
import { advance, findGroup } from "./scaler.ts";
import {
  activeRefresh,
  type Group,
  later,
  type Operations,
  refuse,
  type Scene,
  type Settings,
  type Wire,
} from "./state.ts";
import { checkedSources } from "./traffic.ts";
import { page, viewGroup } from "./views.ts";

type Update = Wire<Api.UpdateAutoScalingGroupType>;

/** The settings that AWS keeps as they were sent. */
const STORED = [
  "AvailabilityZoneDistribution",
  "AvailabilityZoneImpairmentPolicy",
  "CapacityRebalance",
  "CapacityReservationSpecification",
  "Context",
  "DefaultCooldown",
  "DefaultInstanceWarmup",
  "DeletionProtection",
  "DesiredCapacityType",
  "HealthCheckGracePeriod",
  "HealthCheckType",
  "InstanceLifecyclePolicy",
  "InstanceMaintenancePolicy",
  "MaxInstanceLifetime",
  "NewInstancesProtectedFromScaleIn",
  "PlacementGroup",
  "ServiceLinkedRoleARN",
  "TerminationPolicies",
  "VPCZoneIdentifier",
] as const;

/**
 * AWS takes some seconds to act on a change, in which time the provider's further calls (tags, suspended processes)
 * arrive. Here it takes this long, or until someone asks for the group by name.
 */
const REACTION_MS = 1500;

function merged(settings: Settings, request: Update, zones: string[] | undefined): Settings {
  const next = { ...settings, ...pick(request, STORED), AvailabilityZones: zones ?? settings.AvailabilityZones };
  if (next.DefaultInstanceWarmup === "-1") delete next.DefaultInstanceWarmup;
  if (next.InstanceMaintenancePolicy?.MinHealthyPercentage === "-1") delete next.InstanceMaintenancePolicy;
  return next;
}

/** A new minimum or maximum moves the desired capacity along, unless the request gives one. */
function sizes(before: Pick<Group, "min" | "max" | "desired">, request: Update): typeof before {
  const [min, max] = [Number(request.MinSize ?? before.min), Number(request.MaxSize ?? before.max)];
  if (min > max) refuse(`Max bound, ${max}, must be greater than or equal to min bound, ${min}`);
  const desired = Number(request.DesiredCapacity ?? clamp(before.desired, min, max));
  if (desired < min || desired > max) {
    refuse(`Desired capacity:${desired} must be between the specified min size:${min} and max size:${max}`);
  }
  return { min, max, desired };
}

export function hasTags({ tags }: Pick<Group, "tags">, { Name = "", Values = [] }: Wire<Api.Filter>): boolean {
  return [...tags.values()].some(({ Key = "", Value = "" }) => {
    if (Name.startsWith("tag:")) return Key === Name.slice(4) && Values.includes(Value);
    return Values.includes(Name.endsWith("key") ? Key : Value);
  });
}

async function create(request: Wire<Api.CreateAutoScalingGroupType>, scene: Scene): Promise<void> {
  const { account, region, groups, context } = scene;
  const aws = context.cloud(scene);
  const [blueprint, zones, sources] = await Promise.all([
    resolveBlueprint(request, aws),
    resolveZones(request, aws),
    checkedSources(request, aws),
  ]);
  const name = request.AutoScalingGroupName ?? refuse("AutoScalingGroupName is required.");
  if (!zones?.length) refuse("At least one Availability Zone or VPC Subnet is required.");
  if (groups.has(name))
    refuse(
      `AutoScalingGroup by this name already exists - A group with the name ${name} already exists`,
      "AlreadyExists",
    );

  const defaults = {
    AutoScalingGroupName: name,
    AvailabilityZoneDistribution: { CapacityDistributionStrategy: "balanced-best-effort" },
    CapacityReservationSpecification: { CapacityReservationPreference: "default" },
    DefaultCooldown: "300",
    HealthCheckGracePeriod: "0",
    HealthCheckType: "EC2",
    NewInstancesProtectedFromScaleIn: "false",
    ServiceLinkedRoleARN: `arn:aws:iam::${account}:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling`,
    TerminationPolicies: ["Default"],
  };
  const group: Group = {
    name,
    arn: `arn:aws:autoscaling:${region}:${account}:autoScalingGroup:${randomUUID()}:autoScalingGroupName/${name}`,
    createdAt: context.now(),
    settings: merged(defaults, request, zones),
    blueprint,
    ...sizes({ min: 0, max: 0, desired: 0 }, request),
    tags: new Map((request.Tags || []).map((tag) => [tag.Key ?? "", tag])),
    sources,
    hooks: new Map(),
    suspended: new Map(),
    metrics: new Set(),
    instances: [],
    activities: [],
    refreshes: [],
    launchAt: 0,
    launchFailed: false,
    alarms: new Set(),
  };
  for (const hook of request.LifecycleHookSpecificationList || []) putHook(group, hook);
  group.launchAt = later(group, context.now(), REACTION_MS);
  groups.set(name, group);
}

async function update(request: Update, scene: Scene): Promise<void> {
  const aws = scene.context.cloud(scene);
  const relaunches = namesLaunchSettings(request);
  const known = findGroup(scene, request.AutoScalingGroupName).blueprint;
  const [blueprint, zones] = await Promise.all([
    // `$Latest` may mean another version by now. A template that is gone stops no other change.
    relaunches ? resolveBlueprint(request, aws) : resolveBlueprint(known.settings, aws).catch(() => undefined),
    resolveZones(request, aws),
  ]);
  const group = findGroup(scene, request.AutoScalingGroupName);
  if (relaunches && activeRefresh(group)?.desired) {
    refuse(
      "An active instance refresh with a desired configuration exists. All configuration options derived from the desired configuration are not available for update while the instance refresh is active.",
    );
  }
  Object.assign(group, sizes(group, request));
  group.settings = merged(group.settings, request, zones);
  if (blueprint && (relaunches || group.blueprint === known)) group.blueprint = blueprint;
  group.launchAt = later(group, scene.context.now(), REACTION_MS);
}

export const groupOperations: Operations = {
  CreateAutoScalingGroup: create,
  UpdateAutoScalingGroup: update,

  SetDesiredCapacity: (request: Wire<Api.SetDesiredCapacityType>, scene) => {
    const group = findGroup(scene, request.AutoScalingGroupName);
    Object.assign(group, sizes(group, request));
  },

  DeleteAutoScalingGroup: ({ AutoScalingGroupName, ForceDelete }: Wire<Api.DeleteAutoScalingGroupType>, scene) => {
    const group = findGroup(scene, AutoScalingGroupName);
    if (ForceDelete !== "true" && group.instances.length > 0) {
      const message =
        "You cannot delete an AutoScalingGroup while there are instances or pending Spot instance request(s) still in the group.";
      refuse(message, "ResourceInUse");
    }
    scene.groups.delete(group.name);
  },

  DescribeAutoScalingGroups: (request: Wire<Api.AutoScalingGroupNamesType>, { groups, context }) => {
    const names = request.AutoScalingGroupNames || [];
    if (names.length > Number(request.MaxRecords ?? 50))
      refuse("The number of group names that may be passed in is limited to MaxRecords.");
    const now = context.now();
    const found = [...groups.values()]
      .filter(({ name }) => names.length === 0 || names.includes(name))
      .filter((group) => (request.Filters || []).every((filter) => hasTags(group, filter)));
    for (const group of found) {
      if (names.length > 0 && !group.launchFailed && group.launchAt > now) group.launchAt = later(group, now, 0);
      advance(group, now);
    }
    return page("AutoScalingGroups", found.map(viewGroup), request);
  },

  DescribeScalingActivities: (request: Wire<Api.DescribeScalingActivitiesType>, scene) => {
    const { activities } = findGroup(scene, request.AutoScalingGroupName);
    const asked = activities.filter(({ ActivityId = "" }) => request.ActivityIds?.includes(ActivityId) ?? true);
    return page("Activities", asked, { MaxRecords: "100", ...request });
  },
};
