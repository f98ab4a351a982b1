import { randomUUID } from "node:crypto";
import type {
  AccessEntry,
  Addon,
  AssociatedAccessPolicy,
  Cluster,
  ErrorDetail,
  FargateProfile,
  Nodegroup,
  Update,
  UpdateParam,
  UpdateType,
} from "@aws-sdk/client-eks";
import { SIMULATE_TAG } from "../../../shared/spec/tags.ts";
import { AwsError, type Call, type Context, jsonReply, type Place, type Reply } from "../../gateway/exchange.ts";

export type Actions = Record<string, (call: Call<never>) => Promise<Reply> | Reply>;

interface Live {
  status?: string;
  tags?: Record<string, string>;
}

/** A resource as EKS describes it, with the updates that it has had. */
export interface Played<Resource extends Live> {
  live: Resource;
  updates: Update[];
}

export interface PlayedCluster extends Played<Cluster> {
  nodegroups: Map<string, Played<Nodegroup>>;
  addons: Map<string, Played<Addon>>;
  profiles: Map<string, Played<FargateProfile>>;
  entries: Map<string, Played<AccessEntry> & { policies: Map<string, AssociatedAccessPolicy> }>;
}

export interface Change {
  type: UpdateType;
  params?: UpdateParam[];
  /** Why it fails under `bad-update`. Left out for a change that always works. */
  failure?: ErrorDetail;
  apply(): void;
  onFailure?(): void;
}

const USUAL_MILLISECONDS = 200;

/** The tag may name several outcomes, with spaces between them. */
export function simulates({ tags }: Live, outcome: string): boolean {
  return tags?.[SIMULATE_TAG]?.split(" ").includes(outcome) ?? false;
}

function durationOf({ tags }: Live): number {
  const seconds = tags?.[SIMULATE_TAG]?.match(/\bslow-(\d+)\b/)?.[1];
  return seconds ? Number(seconds) * 1000 : USUAL_MILLISECONDS;
}

export function invalid(message: string): AwsError {
  return new AwsError("InvalidParameterException", message);
}

export function inUse(message: string): AwsError {
  return new AwsError("ResourceInUseException", message, 409);
}

export function existing<Value>(value: Value | undefined, message: string): Value {
  if (value === undefined) throw new AwsError("ResourceNotFoundException", message, 404);
  return value;
}

/** Every cluster of the cloud, and what is due to happen to them. Nothing runs between calls: each call catches up. */
export class World {
  readonly context: Context;
  readonly #places = new Map<string, Map<string, PlayedCluster>>();
  #due: { at: number; happen(): void }[] = [];

  constructor(context: Context) {
    this.context = context;
  }

  now(): Date {
    return new Date(this.context.now());
  }

  catchUp(): void {
    const now = this.context.now();
    const due = this.#due.filter(({ at }) => at <= now).sort((a, b) => a.at - b.at);
    this.#due = this.#due.filter(({ at }) => at > now);
    for (const { happen } of due) happen();
  }

  after(milliseconds: number, happen: () => void): void {
    this.#due.push({ at: this.context.now() + milliseconds, happen });
  }

  clusters({ account, region }: Place): Map<string, PlayedCluster> {
    const key = `${account}/${region}`;
    const clusters = this.#places.get(key) ?? new Map<string, PlayedCluster>();
    this.#places.set(key, clusters);
    return clusters;
  }

  cluster(place: Place, name = ""): PlayedCluster {
    return existing(this.clusters(place).get(name), `No cluster found for name: ${name}.`);
  }

  /** A cluster that can be given node groups, add-ons and entries. */
  readyCluster(place: Place, name = ""): PlayedCluster {
    const cluster = this.cluster(place, name);
    if (cluster.live.status === "ACTIVE" || cluster.live.status === "UPDATING") return cluster;
    throw new AwsError("InvalidRequestException", `Cluster '${name}' is not in ACTIVE status`);
  }

  /** Takes a new resource from CREATING to ACTIVE, and then calls `done`. */
  create<Resource extends Live>(live: Resource, done?: () => void): Played<Resource> {
    live.status = "CREATING";
    this.after(durationOf(live), () => {
      if (live.status !== "CREATING") return;
      live.status = "ACTIVE";
      done?.();
    });
    return { live, updates: [] };
  }

  remove({ live }: Played<Live>, gone: () => void): void {
    if (live.status === "DELETING") return;
    live.status = "DELETING";
    this.after(USUAL_MILLISECONDS, gone);
  }

  /** As on AWS, the status reads ACTIVE at first, and again afterwards, whether or not the update has worked. */
  update({ live, updates }: Played<Live>, change: Change): Reply {
    const running = updates.find(({ status }) => status === "InProgress");
    if (running)
      throw inUse(`Cannot ${change.type} because the resource currently has update ${running.id} in progress`);
    if (live.status === "CREATING" || live.status === "DELETING")
      throw inUse(`Cannot ${change.type} in status ${live.status}`);
    const { type, params = [], failure } = change;
    const update: Update = { id: randomUUID(), status: "InProgress", type, params, createdAt: this.now(), errors: [] };
    updates.push(update);
    const fails = failure && simulates(live, "bad-update");
    const show = (status: string): void => {
      if (live.status !== "DELETING") live.status = status;
    };
    this.after(durationOf(live) / 4, () => show("UPDATING"));
    this.after(durationOf(live), () => {
      show("ACTIVE");
      Object.assign(update, fails ? { status: "Failed", errors: [failure] } : { status: "Successful" });
      (fails ? change.onFailure : change.apply)?.();
    });
    return jsonReply({ update });
  }
}

export function arnOf({ account, region }: Place, resource: string): string {
  return `arn:aws:eks:${region}:${account}:${resource}`;
}
