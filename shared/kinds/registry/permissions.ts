import type { KindPermissions } from "../permissions.ts";
import type { KindName } from "./schemas.ts";

export const PERMISSIONS: Record<KindName, KindPermissions> = {};
