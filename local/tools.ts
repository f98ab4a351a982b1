import { join } from "node:path";

/** A path among the programs of environment.yml. */
export function toolPath(...parts: string[]): string {
  const tools = process.env.LANDFALL_TOOLS;
  if (!tools)
    throw new Error("LANDFALL_TOOLS is not set. Start the local cloud through bin/landfall, which installs them.");
  return join(tools, ...parts);
}
