/** Earlier releases create an orchestrator when asked to read one, or fail to delete one that is already gone. */
export const HARNESS_PLUGIN = { name: "harness", version: "0.16.0", server: "github://api.github.com/pulumi" } as const;
