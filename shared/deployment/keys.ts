import { digest } from "../digest.ts";

const MAX_STACK_NAME = 128;
const SEGMENT = /^[A-Za-z0-9][A-Za-z0-9._-]*$/;
const EXTENSION = /\.(ya?ml|json)$/i;

export const STACK_NAME_RULE =
  "a stack's name has parts separated by /, each starting with a letter or digit and made of letters, digits, " +
  `dots, dashes and underscores, and at most ${MAX_STACK_NAME} characters in all`;

export function isStackName(name: string): boolean {
  return name.length <= MAX_STACK_NAME && name.split("/").every((segment) => SEGMENT.test(segment));
}

export type KeyMeaning =
  | { type: "spec"; stack: string }
  | { type: "plan"; stack: string; planId: string }
  | { type: "invalid"; name: string; reason: string };

/** What a key in the spec bucket asks for. Undefined for a key that starts nothing. */
export function meaningOfKey(key: string): KeyMeaning | undefined {
  const [, folder, file] = /^(specs|plans)\/(.*[^/])$/s.exec(key) ?? [];
  if (file === undefined) return undefined;
  const name = file.replace(EXTENSION, "");
  const invalid = (why: string): KeyMeaning => ({
    type: "invalid",
    // Whoever may only ask for plans must not be able to add to a stack's history.
    name: folder === "specs" ? name : key,
    reason: `The key ${JSON.stringify(key)} cannot name a stack: ${why}.`,
  });
  if (name === file) return invalid("it must end in .yaml, .yml or .json");
  if (folder === "specs") return isStackName(name) ? { type: "spec", stack: name } : invalid(STACK_NAME_RULE);

  const [, stack, planId] = /^(.*)\/([^/]*)$/s.exec(name) ?? [];
  if (stack === undefined || planId === undefined) return invalid("a plan's key is plans/<stack>/<id>.yaml");
  return isStackName(stack) && isStackName(planId) ? { type: "plan", stack, planId } : invalid(STACK_NAME_RULE);
}

/** Records of uploads and requests that name no stack share a folder that no stack can have. */
const folderOf = (stack: string): string => (isStackName(stack) ? stack : "_unnamed");

export const PULUMI_PROJECT = "landfall";

/** Pulumi's names cannot hold a slash, and have at most 100 characters. A stored format. */
export function pulumiStackOf(stack: string): string {
  return `${stack.replaceAll("/", ".").slice(0, 80)}-${digest(stack, 10)}`;
}

/** The layout of the state bucket, a stored format. */
export const stateKeys = {
  stacks: "stacks/",
  stack: (stack: string): string => `stacks/${stack}.json`,
  records: (stack: string): string => `records/${folderOf(stack)}/`,
  record: (stack: string, id: string): string => `records/${folderOf(stack)}/${id}.json`,
  release: (stack: string, id: string): string => `releases/${stack}/${id}.json`,
  applied: (stack: string, id: string, version: "new" | "restored"): string =>
    `releases/${stack}/${id}.${version}.json`,
  previewed: (stack: string, id: string): string => `plans/${stack}/_${id}.json`,
  checkpoint: (stack: string): string => `.pulumi/stacks/${PULUMI_PROJECT}/${pulumiStackOf(stack)}.json`,
  locks: (stack: string): string => `.pulumi/locks/organization/${PULUMI_PROJECT}/${pulumiStackOf(stack)}/`,
  doubts: (stack: string): string => `doubts/${stack}.json`,
  logs: (stack: string, id: string): string => `logs/${stack}/${id}/`,
  log: (stack: string, id: string, slice: number): string =>
    `logs/${stack}/${id}/${String(slice).padStart(4, "0")}.log`,
  plan: (stack: string, planId: string): string => `plans/${stack}/${planId}.json`,
  openDeployments: "open/",
  open: (id: string): string => `open/${id}.json`,
  subscribers: (topic: string): string => `subscriptions/${digest(topic, 32)}/`,
};
