import pluralize from "pluralize";
import * as z from "zod";
import type { Path, Problem } from "./kind-schema.ts";
import { choicesOf, type Schema, typeOf } from "./shape.ts";
import type { ScalarNode } from "./tree.ts";
import { subject } from "./wording.ts";

export const DECIMAL = /^[-+]?\d+(\.\d+)?$/;

/** What a scalar is where no schema says: YAML's reading, unless that would alter a number as it was typed. */
function naturalValue({ text, value }: ScalarNode): unknown {
  return typeof value === "number" && String(value) !== text ? text : value;
}

function toNumber({ text, value }: ScalarNode): number | undefined {
  const number = typeof value === "string" && DECIMAL.test(text) ? Number(text) : value;
  return typeof number === "number" && Number.isFinite(number) ? number + 0 : undefined;
}

function toBoolean({ text }: ScalarNode): boolean | undefined {
  return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : undefined;
}

/** The scalar as the type that `branch` wants, or undefined if it cannot be one. */
export function convert(node: ScalarNode, branch: Schema): unknown {
  const choices = choicesOf(branch);
  if (choices) return choices.find((choice) => [node.text, toNumber(node), toBoolean(node)].includes(choice as never));
  const type = typeOf(branch);
  if (type === "string") return node.text;
  if (type === "number") return toNumber(node);
  if (type === "boolean") return toBoolean(node);
  return type === "any" ? naturalValue(node) : undefined;
}

function bound(origin: string, limit: number | bigint, words: string): string {
  if (origin === "string") return `must have ${words} ${pluralize("character", Number(limit), true)}`;
  if (origin === "array") return `must have ${words} ${pluralize("item", Number(limit), true)}`;
  return `must be ${words} ${limit}`;
}

/** Words for a failed check that brings none of its own. They never repeat the value. */
function complaint(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "too_small":
      if (issue.minimum === 1 && ["string", "array"].includes(issue.origin)) return "must not be empty";
      return bound(issue.origin, issue.minimum, issue.exact ? "exactly" : issue.inclusive ? "at least" : "more than");
    case "too_big":
      return bound(issue.origin, issue.maximum, issue.exact ? "exactly" : issue.inclusive ? "at most" : "less than");
    case "not_multiple_of":
      return `must be a multiple of ${issue.divisor}`;
    case "invalid_type":
      return issue.expected === "int" ? "must be a whole number" : "is not valid";
    case "invalid_format":
      if (issue.format === "starts_with") return `must begin with ${issue.prefix}`;
      return issue.format === "regex" ? `must match ${issue.pattern}` : `is not a valid ${issue.format}`;
    default:
      return "is not valid";
  }
}

/** Runs zod's checks. A message such as "must be even" gets its subject; a whole sentence stays as it is. */
export function failedChecks(schema: Schema, value: unknown, path: Path, called?: string): Problem[] {
  return (z.safeParse(schema, value, { error: complaint }).error?.issues ?? []).map((issue) => {
    const at = [...path, ...(issue.path as Path)];
    const lacksSubject = /^(must|is|are|cannot|may|has|needs|takes|holds|can|should|does) /.test(issue.message);
    const sentence = lacksSubject ? `${called ?? subject(at)} ${issue.message}` : issue.message;
    return { path: at, message: /[.?]$/.test(sentence) ? sentence : `${sentence}.` };
  });
}
