import type * as Api from "@aws-sdk/client-auto-scaling";
import { SIMULATE_TAG } from "../../../shared/spec/tags.ts";
import { AwsError, type Context, type Place } from "../../gateway/exchange.ts";

/** An API type as a query carries it, with every number and flag as text. */
export type Wire<Type> = Type extends (infer Item)[]
  ? Wire<Item>[]
  : Type extends object
    ? { [Key in keyof Type]: Wire<Type[Key]> }
    : Type extends undefined
      ? undefined
      : string;

export type Settings = Omit<Wire<Api.UpdateAutoScalingGroupType>, "MinSize" | "MaxSize" | "DesiredCapacity">;
export type LaunchSettings = Pick<Settings, "LaunchConfigurationName" | "LaunchTemplate" | "MixedInstancesPolicy">;

/** One way to launch an instance, with its template's version as a number. */
export type Launch = Pick<
  Wire<Api.Instance>,
  "InstanceType" | "LaunchConfigurationName" | "LaunchTemplate" | "WeightedCapacity"
>;

/** Launch settings as AWS shows them, and what they launch, in order of priority. */
export interface Blueprint {
  settings: LaunchSettings;
  launches: Launch[];
}

export interface Instance {
  id: string;
  zone: string;
  launch: Launch;
  state: Api.LifecycleState;
  /** When its state began, and when it ends by itself. */
  since: number;
  until: number;
  healthy: boolean;
  protected: boolean;
  /** It will fail its first health check. */
  doomed: boolean;
  /** A refresh keeps it in service only until its replacement is. */
  leaving: boolean;
  /** The lifecycle hooks that it waits for. */
  hooks: Hook[];
  activity: Api.Activity;
}

export type Hook = Wire<Api.LifecycleHook>;

export interface Refresh {
  id: string;
  status: Api.InstanceRefreshStatus;
  reason?: string;
  strategy: string;
  preferences: Wire<Api.RefreshPreferences>;
  desired?: Blueprint;
  startedAt: number;
  endedAt?: number;
  /** The instances that it set out to replace, and how many of them are still to do. */
  old: Instance[];
  remaining: number;
  /** The instances that it launched. */
  launched: Instance[];
  /** It does nothing before this time. */
  resumeAt: number;
  /** It fails at this time, unless what blocks it is put right. */
  giveUpAt?: number;
  checkpoint: number;
  rollback?: Api.RollbackDetails;
}

export interface Group {
  name: string;
  arn: string;
  createdAt: number;
  settings: Settings;
  blueprint: Blueprint;
  min: number;
  max: number;
  desired: number;
  tags: Map<string, Wire<Api.Tag>>;
  sources: Required<Wire<Api.TrafficSourceIdentifier>>[];
  hooks: Map<string, Hook>;
  /** Suspended processes, with the reason. */
  suspended: Map<string, string>;
  metrics: Set<string>;
  warmPool?: Wire<Api.WarmPoolConfiguration>;
  /** Those of the warm pool included. */
  instances: Instance[];
  /** Both newest first. */
  activities: Api.Activity[];
  refreshes: Refresh[];
  /** It launches nothing before this time. */
  launchAt: number;
  launchFailed: boolean;
  /** The times at which something is due. */
  alarms: Set<number>;
}

export type Groups = Map<string, Group>;

/** What an operation works on. */
export interface Scene extends Place {
  groups: Groups;
  context: Context;
}

/** Each returns the result of its call, a promise of it, or nothing. */
export type Operations = Record<string, (request: never, scene: Scene) => unknown>;

const clouds = new WeakMap<Context, Map<string, Groups>>();

/** The load balancers show a group's instances too, so the groups belong to the cloud and not to one service. */
export function groupsAt(context: Context, { account, region }: Place): Groups {
  const places = clouds.get(context) ?? new Map<string, Groups>();
  const groups = places.get(`${account}/${region}`) ?? new Map<string, Group>();
  clouds.set(context, places.set(`${account}/${region}`, groups));
  return groups;
}

export function refuse(message: string, code = "ValidationError"): never {
  throw new AwsError(code, message);
}

/** Has the player look at the group again after `delay`, and returns that time. */
export function later(group: Group, now: number, delay: number): number {
  group.alarms.add(now + delay);
  return now + delay;
}

/** Hooks, checkpoints, bakes and AWS's patience last minutes or hours. Here they pass a hundred times faster. */
export function hastened(seconds: string | number): number {
  return Number(seconds) * 10;
}

export function simulated(group: Group): string {
  return group.tags.get(SIMULATE_TAG)?.Value ?? "";
}

export const isWarm = ({ state }: Instance): boolean => state.startsWith("Warmed:");
export const isTerminating = ({ state }: Instance): boolean => state.includes("Terminating");
export const weightOf = ({ launch }: Pick<Instance, "launch">): number => Number(launch.WeightedCapacity ?? 1);

/** The instances that count toward the desired capacity. */
export function members(group: Group): Instance[] {
  return group.instances.filter((instance) => !isWarm(instance) && !isTerminating(instance) && !instance.leaving);
}

export function activeRefresh({ refreshes: [latest] }: Group): Refresh | undefined {
  return latest?.endedAt === undefined ? latest : undefined;
}
