import type { Aws } from "../aws/clients.ts";

export type Inputs = Record<string, unknown>;

export interface Found {
  /** The id that the provider's Read accepts for an import. */
  id: string;
  /** Its tags, which prove ownership. Left out for a type without tags, whose parent is the proof. */
  tags?: Record<string, string>;
  /** AWS is still creating or changing it, so the engine must not run yet. */
  busy?: boolean;
  /** AWS is still deleting it. */
  deleting?: boolean;
}

export interface Naming {
  /** The input that holds the physical name. */
  field: string;
  limit: number;
  /** Put before the readable part, where the service reserves some beginnings. */
  prefix?: string;
  /** The inputs that force replacement, as dotted paths. They are hashed into the name, so this list is a stored format. */
  replacedBy: readonly string[];
}

/** What Landfall knows of one Pulumi resource type. Each kind lists the types that it makes in `look-ups.ts`. */
export interface ResourceType {
  /** It neither serves traffic nor holds data, so it may be deleted or replaced without `allowDestroy`. */
  routine?: boolean;
  /** Deleting it only makes Pulumi forget it, as with a task definition revision. */
  retained?: boolean;
  /** Old and new cannot exist side by side, so a replacement deletes first. */
  deleteFirst?: boolean;
  /** How the `tags` input is shaped: a map, or Auto Scaling's list. Left out for a type without tags. */
  tags?: "map" | "list";
  naming?: Naming;
  /**
   * Looks for the live resource that a create with these inputs makes. It is used to adopt after an interruption, to
   * wait for AWS, and, for a named type, to refuse a name that is taken; there only the name and the `replacedBy`
   * inputs are given. A type that is found by its tags skips the ids in `known`, which other entries of the state own.
   *
   * `repeat` says that creating it again is harmless. `impossible` says that no look-up exists.
   */
  find:
    | ((inputs: Inputs, aws: Aws, known: ReadonlySet<string>) => Promise<Found | undefined>)
    | "repeat"
    | "impossible";
}

/** By Pulumi type token, such as `aws:ecs/service:Service`. */
export type ResourceTypes = Readonly<Record<string, ResourceType>>;
