import type { Path, Problem, Siblings } from "./kind-schema.ts";

const MOST_TAGS = 50;
const LONGEST_KEY = 128;
const LONGEST_VALUE = 256;

export const OWNERSHIP_TAGS = ["landfall:install", "landfall:stack", "landfall:resource"] as const;
/** The one key with Landfall's prefix that a spec may set. It picks a group's outcome in the local cloud. */
export const SIMULATE_TAG = "landfall:simulate";

/** AWS counts Unicode characters, not UTF-16 units. */
function lengthOf(text: string): number {
  return [...text].length;
}

/** What is wrong with one tag, if anything. */
export function tagProblem(key: string, value: string): string | undefined {
  if (key === "") return "A tag's key cannot be empty.";
  if (lengthOf(key) > LONGEST_KEY) return `A tag's key has at most ${LONGEST_KEY} characters, not ${lengthOf(key)}.`;
  if (lengthOf(value) > LONGEST_VALUE) {
    return `A tag's value has at most ${LONGEST_VALUE} characters, not ${lengthOf(value)}.`;
  }
  if (/^aws:/i.test(key)) return 'Tags that begin with "aws:", in any letter case, are reserved by AWS.';
  if (/^landfall:/i.test(key) && key !== SIMULATE_TAG) return `Tags that begin with "landfall:" are Landfall's own.`;
  return undefined;
}

/** Whether these keys fit on one resource, beside the spec's tags and the ownership tags. */
export function tagCountProblems(keys: readonly string[], siblings: Pick<Siblings, "tags">, path: Path): Problem[] {
  const count = new Set([...keys, ...Object.keys(siblings.tags), ...OWNERSHIP_TAGS]).size;
  if (count <= MOST_TAGS) return [];
  const parts = `the spec's tags and Landfall's own ${OWNERSHIP_TAGS.length}`;
  return [{ path, message: `A resource takes at most ${MOST_TAGS} tags, and with ${parts} this one has ${count}.` }];
}

/** Every problem of one `tags` field. */
export function tagProblems(
  own: Readonly<Record<string, string>> | undefined,
  siblings: Pick<Siblings, "tags">,
  path: Path = ["tags"],
): Problem[] {
  if (!own) return [];
  const problems = Object.entries(own).flatMap(([key, value]) => {
    const message = tagProblem(key, value);
    return message ? [{ path: [...path, key], message }] : [];
  });
  return [...problems, ...tagCountProblems(Object.keys(own), siblings, path)];
}
