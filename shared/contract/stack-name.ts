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
