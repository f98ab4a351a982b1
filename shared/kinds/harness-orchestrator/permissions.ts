import type { KindPermissions } from "../permissions.ts";

export const harnessOrchestratorPermissions: KindPermissions = { deploy: ["secretsmanager:GetSecretValue"], read: [] };
