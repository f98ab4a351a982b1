import { readHead, type StackHead } from "../shared/store/stack-head.ts";
import type { Store } from "../shared/store/store.ts";

export function unknownStack(stack: string): Error {
  return new Error(`The stack ${stack} has no deployments. "landfall status" lists the stacks.`);
}

export async function requireHead(store: Store, stack: string): Promise<StackHead> {
  const head = await readHead(store, stack);
  if (!head) throw unknownStack(stack);
  return head;
}
