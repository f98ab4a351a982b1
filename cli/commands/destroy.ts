import { exitWith, UsageError } from "../exit.ts";
import { type FollowOptions, watch } from "../follow.ts";
import { Installation } from "../installation.ts";
import { openStack } from "../stacks.ts";
import { uploadSpec } from "../upload.ts";

/** JSON, which is right under every extension that the stack's file may have. */
const ABSENT = `${JSON.stringify({ version: 1, state: "absent" })}\n`;

export async function destroy(
  stack: string,
  options: FollowOptions & { yes?: boolean },
  installation = new Installation(),
): Promise<void> {
  if (!options.yes) throw new UsageError(`This deletes every resource of ${stack}. Add --yes to go ahead.`);
  // A misspelt name must not look like a success.
  await openStack(installation, stack);
  const ticket = await uploadSpec(installation, stack, ABSENT);
  const record = await watch(installation, ticket, `Uploaded "state: absent" as ${ticket.spec?.key}.`, options);
  exitWith(!record || record.status === "DESTROYED" || record.status === "UNCHANGED");
}
