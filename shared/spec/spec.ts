import type { KindSchemas, Path, WrittenResource } from "./kind-schema.ts";

/** A problem with its place in the file. Lines and columns count from 1; `path` reads like `resources.web.cpu`. */
export interface SpecError {
  line: number;
  column: number;
  path: string;
  message: string;
}

export interface Reference {
  /** A resource of the spec, or an import. */
  name: string;
  attribute: string;
}

export interface SpecResource extends WrittenResource {
  references: Reference[];
  /** A field is left out because a reference stands for it, so the kind's rules wait until that is resolved. */
  partial: boolean;
}

/** A valid spec with its defaults filled in. */
export interface Spec {
  /** What it was read with. */
  schemas: KindSchemas;
  description?: string;
  state: "present" | "absent";
  tags: Record<string, string>;
  /** Each comes after those that it refers to. */
  resources: Record<string, SpecResource>;
  outputs: Record<string, unknown>;
  rollout: { timeoutSeconds: number; bakeSeconds: number; alarms: string[]; rollback: boolean };
  /** The canonical form does not tell, since it holds the default. */
  timeoutIsGiven: boolean;
  allowDestroy: string[];
  /** From the name used in references to the imported stack. */
  imports: Record<string, string>;
  redeployOn: { imagePush: boolean; parameterChange: boolean; importChange: boolean; drift?: "report" | "repair" };
  /** Every reference to an import, with where it stands. */
  importReferences: (Reference & { path: Path })[];
  /** The whole document as plain data, references unresolved. Equal for files that differ only in form. */
  canonical: unknown;
}

export type ReadResult =
  | { valid: true; spec: Spec; warnings: SpecError[]; locate(path: Path, message: string): SpecError }
  | { valid: false; errors: SpecError[]; warnings: SpecError[] };
