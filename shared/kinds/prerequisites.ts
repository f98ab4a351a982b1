import { isPlainObject } from "es-toolkit";
import type { Path } from "../spec/kind-schema.ts";
import { referencesIn, unescapeText } from "../spec/references.ts";
import type { Spec } from "../spec/spec.ts";

/**
 * Something that a spec names and that must exist already. Unlike an external it decides nothing about what is
 * deployed, so it is only checked. Kinds use AWS's field names, which is why one list of names serves them all.
 */
export interface Prerequisite {
  type: "role" | "instanceProfile" | "secret" | "logGroup" | "service";
  id: string;
  /** A log group's region, or a service's cluster. */
  place?: string;
  path: Path;
}

type Fields = Record<string, unknown>;

/** Each of these roles is passed to an AWS service. */
const ROLE_FIELDS = [
  "executionRole",
  "executionRoleArn",
  "iamRole",
  "instanceRole",
  "nodeRoleArn",
  "podExecutionRoleArn",
  "roleArn",
  "serviceAccountRoleArn",
  "serviceRole",
  "taskRole",
  "taskRoleArn",
];

/** Their keys are the user's own, or they name roles that are not passed. */
const SKIPPED = [
  "configurationValues",
  "dockerLabels",
  "driverOpts",
  "environment",
  "hookDetails",
  "labels",
  "options",
  "roleMappings",
  "statements",
  "tags",
];

const SECRET_ARN = /^arn:[^:]*:secretsmanager:/;

function namedBy(text: string, path: Path): Prerequisite[] {
  const [parent, field] = path.slice(-2).map(String) as [string, string];
  const holdsSecret = parent === "secrets" || ["valueFrom", "credentialsParameter"].includes(field);
  if (holdsSecret) {
    // A JSON key and a version may follow the secret's own ARN.
    return SECRET_ARN.test(text) ? [{ type: "secret", id: text.split(":").slice(0, 7).join(":"), path }] : [];
  }
  if (field === "apiKeySecret") return [{ type: "secret", id: text, path }];
  if (ROLE_FIELDS.includes(field)) return [{ type: "role", id: text, path }];
  if ([parent, field].includes("iamInstanceProfile") || field === "instanceProfileName")
    return [{ type: "instanceProfile", id: text, path }];
  if (field !== "logGroup") return [];
  const [, place, id = text] = /^arn:[^:]+:logs:([^:]+):\d+:log-group:([^:]+)/.exec(text) ?? [];
  return [{ type: "logGroup", id, place, path }];
}

/** `made` marks a log group that the log driver creates, and so excuses every other mention of it. */
type Mention = Prerequisite & { made?: boolean };

function awslogsGroup({ logDriver, options }: Fields, path: Path): Mention[] {
  const given = (logDriver === "awslogs" && isPlainObject(options) ? options : {}) as Record<string, string>;
  const { "awslogs-group": id, "awslogs-region": place, "awslogs-create-group": creates = "false" } = given;
  const made = !/^(false|f|0)$/i.test(creates);
  return id ? [{ type: "logGroup", id, place, made, path: [...path, "options", "awslogs-group"] }] : [];
}

function mentionsIn(value: unknown, path: Path): Mention[] {
  if (typeof value === "string") return value ? namedBy(value, path) : [];
  if (Array.isArray(value)) return value.flatMap((item, index) => mentionsIn(item, [...path, index]));
  if (!isPlainObject(value)) return [];
  const fields = Object.entries(value).filter(([key]) => !SKIPPED.includes(key));
  return [...awslogsGroup(value, path), ...fields.flatMap(([key, item]) => mentionsIn(item, [...path, key]))];
}

function serviceMentions({ resources }: Spec): Mention[] {
  return Object.entries(resources).flatMap(([name, { kind, spec }]): Mention[] => {
    const { service, cluster, name: given } = spec as Record<string, string | undefined>;
    const path = ["resources", name, "service"];
    if (kind === "EcsService" && given) return [{ type: "service", id: given, made: true, path }];
    if (kind !== "ExistingEcsService" || !service) return [];
    const [, place = cluster, id = service] = /:service\/(?:(.+)\/)?(.+)$/.exec(service) ?? [];
    return [{ type: "service", id, place, path }];
  });
}

/** What the spec itself makes is left out, and so is whatever it names by a reference. */
export function prerequisitesOf(spec: Spec): Prerequisite[] {
  const mentions = [
    ...Object.entries(spec.resources).flatMap(([name, resource]) => mentionsIn(resource.spec, ["resources", name])),
    ...serviceMentions(spec),
  ];
  const made = new Set(mentions.filter((mention) => mention.made).map(({ type, id }) => `${type} ${id}`));
  return mentions
    .filter(({ type, id, place = "" }) => !made.has(`${type} ${id}`) && referencesIn(`${id} ${place}`).length === 0)
    .map(({ type, id, place, path }) => ({ type, id: unescapeText(id), place, path }));
}
