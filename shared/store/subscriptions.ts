import { stateKeys } from "./keys.ts";
import type { Store } from "./store.ts";

/** An index from what can happen to the stacks that care, so that routing an event costs one listing. */

export interface Place {
  accountId: string;
  region: string;
}

const IMPORT = "import ";

/** A stored format. */
export const topics = {
  image: ({ accountId, region }: Place, repository: string, tag: string): string =>
    `image ${accountId} ${region} ${repository}:${tag}`,
  /** Parameter Store treats `name` and `/name` as one, and an ARN shows neither. */
  parameter: ({ accountId, region }: Place, name: string): string =>
    `parameter ${accountId} ${region} ${name.replace(/^\//, "")}`,
  /** Every importer of a stack; `follow` has those that redeploy when its outputs change. */
  import: (stack: string): string => `${IMPORT}${stack}`,
  follow: (stack: string): string => `follow ${stack}`,
  drift: "drift",
};

export function importedStacks(subscribed: readonly string[]): string[] {
  return subscribed.filter((topic) => topic.startsWith(IMPORT)).map((topic) => topic.slice(IMPORT.length));
}

const keyOf = (topic: string, stack: string): string => `${stateKeys.subscribers(topic)}${stack}`;

export async function subscribe(store: Store, stack: string, added: readonly string[]): Promise<void> {
  await Promise.all(added.map((topic) => store.write(keyOf(topic, stack), { version: 1, topic, stack })));
}

export async function unsubscribe(store: Store, stack: string, removed: readonly string[]): Promise<void> {
  await Promise.all(removed.map((topic) => store.remove(keyOf(topic, stack))));
}

/** May name a stack that has since lost interest: its head has the last word. */
export async function subscribersOf(store: Store, topic: string): Promise<string[]> {
  const prefix = stateKeys.subscribers(topic);
  return (await store.list(prefix)).map(({ key }) => key.slice(prefix.length));
}
