import type { YAMLError } from "yaml";
import type { Path } from "./kind-schema.ts";

/** A problem at a place in the text. */
export interface ProblemAt {
  offset: number;
  path: Path;
  message: string;
}

export const COMMENT_ADVICE = "JSON has no comments, and a YAML comment begins with #. Remove this one.";
const TAB_ADVICE = "Tabs cannot indent YAML. Replace this one, and any others, with spaces.";

/** What pasting leaves behind. The parser answers each with a run of errors, none of which names it. */
const LEFTOVERS: [RegExp, string][] = [
  [/^```/m, "This is the fence of a Markdown code block. Remove it, and the one at the end."],
  [/^\/[/*]|(?<=^[ \t]{1,80})\/[/*] |(?<=["\]},] {1,8})\/[/*] /m, COMMENT_ADVICE],
  [/(?<=^ {0,80}([\w"]{1,80}:|-)?)\u00A0/m, "This is a no-break space. Replace it, and any others, with a plain one."],
];

function messageOf({ code, message }: YAMLError): string {
  if (code === "BAD_DQ_ESCAPE")
    return "In double quotes a backslash begins an escape. Write two for a backslash itself.";
  const advice =
    code === "BLOCK_AS_IMPLICIT_KEY" ? ' Check the indentation, and put text that holds ": " in quotes.' : "";
  // After a colon the library quotes the source, which may be a secret.
  return `Invalid YAML or JSON: ${message.replace(/(?<=\w): .*/s, "")}.${advice}`;
}

/** A leftover counts as the cause only on the line of the first error: elsewhere it may be part of a script or a text. */
function leftoverAt(text: string, offset: number): ProblemAt | undefined {
  const from = text.lastIndexOf("\n", offset - 1) + 1;
  const end = text.indexOf("\n", offset);
  const line = text.slice(from, end < 0 ? undefined : end);
  for (const [pattern, message] of LEFTOVERS) {
    const found = line.search(pattern);
    if (found >= 0) return { offset: from + found, path: [], message };
  }
  return undefined;
}

/** The library's errors in the user's terms. They end at one that the parser does not recover from. */
export function syntaxProblems(errors: YAMLError[], text: string): ProblemAt[] {
  const problems: ProblemAt[] = [];
  for (const error of errors.toSorted((a, b) => a.pos[0] - b.pos[0])) {
    const offset = Math.max(error.pos[0], 0);
    if (text.startsWith("${", offset - 1)) {
      return [
        ...problems,
        { offset, path: [], message: 'Inside [ ] or { }, put a reference in quotes: ["${name.attribute}"].' },
      ];
    }
    // The parser takes such a line for one with no indentation, so the errors after it are not the user's.
    if (error.code === "TAB_AS_INDENT") return [...problems, { offset, path: [], message: TAB_ADVICE }];
    const leftover = problems.length === 0 && leftoverAt(text, offset);
    if (leftover) return [leftover];
    problems.push({ offset, path: [], message: messageOf(error) });
  }
  return problems;
}
