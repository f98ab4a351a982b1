import type { Aws } from "../aws/clients.ts";
import type { DeploymentRecord } from "../deployment/record.ts";
import type { Store } from "../deployment/store.ts";
import type { Settings } from "../settings.ts";

/** What the functions' logic is given, in place of globals. */
export interface Services {
  settings: Settings;
  /** Landfall's own account and region, with the function's role. */
  aws: Aws;
  store: Store;
  now(): Date;
  logger: Record<"info" | "warn" | "error", (message: string) => void>;
  countEnding(record: DeploymentRecord): void;
}
