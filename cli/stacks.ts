import { readHead, type StackHead } from "../shared/store/stack-head.ts";
import type { Place } from "../shared/store/subscriptions.ts";
import type { Installation } from "./installation.ts";
import { complain } from "./output.ts";

const describe = ({ accountId, region }: Place): string => `account ${accountId}, region ${region}`;

function aboutStack(stack: string, head: StackHead | undefined): string {
  if (head?.place) return `The stack ${stack} runs in ${describe(head.place)}.`;
  return head?.lease ? `The stack ${stack} is having its first deployment.` : `The stack ${stack} is new.`;
}

/** Says where a command acts, on standard error, so that a wrong profile or a misspelt stack shows at once. */
export function sayWhere({ place }: Installation, about?: { stack: string; head: StackHead | undefined }): void {
  const sentences = [place && `Using Landfall in ${describe(place)}.`, about && aboutStack(about.stack, about.head)];
  const line = sentences.filter(Boolean).join(" ");
  if (line) complain(line);
}

export function unknownStack(stack: string): Error {
  return new Error(`The stack ${stack} has no deployments. "landfall status" lists the stacks.`);
}

/** Reads the stack's head, and says where the command acts. Only one that deploys or plans can make a stack. */
export async function introduce(
  installation: Installation,
  stack: string,
  { mayBeNew = true } = {},
): Promise<StackHead | undefined> {
  const head = await readHead(installation.store, stack);
  sayWhere(installation, mayBeNew || head?.place ? { stack, head } : undefined);
  return head;
}

/** For a command that needs the stack to exist. */
export async function openStack(installation: Installation, stack: string): Promise<StackHead> {
  const head = await introduce(installation, stack, { mayBeNew: false });
  if (!head) throw unknownStack(stack);
  return head;
}
