import { expect, test } from "vitest";
import * as z from "zod";
import { conform } from "../../../shared/spec/conform.ts";
import { parse } from "../../../shared/spec/parse.ts";

const TYPES = { count: "number", arn: "string", ids: "list", settings: "object" };

function conformed(schema, yaml) {
  const { data, problems } = conform(
    parse(`x: ${yaml}`).tree,
    z.strictObject({ x: schema }),
    [],
    ({ attribute }) => TYPES[attribute],
  );
  return problems.length > 0 ? problems.map(({ message }) => message) : data;
}

const textOrNumber = z.union([z.number(), z.string()]);
const action = z.union([
  z.strictObject({ type: z.literal("forward"), port: z.int().default(80) }),
  z.strictObject({ type: z.literal("redirect"), port: z.int(), host: z.string() }),
]);

test.each([
  [z.int(), '"256"', 256],
  [z.int(), "010", 10],
  [z.boolean(), '"False"', false],
  [z.literal([1, 7]), '"7"', 7],
  [z.enum(["301", "302"]), "301", "301"],
  [textOrNumber, '"5"', 5],
  [textOrNumber, "1.10", "1.10"],
  [z.union([z.int(), z.string().regex(/GB$/)]), '"512"', 512],
  [z.string().nullable().optional(), "null", null],
  [z.string().optional(), "null", undefined],
  [action, "{type: forward}", { type: "forward", port: 80 }],
  [z.strictObject({ a: z.strictObject({ b: z.int().default(3) }).prefault({}) }), "{}", { a: { b: 3 } }],
  [z.int().min(5), "${a.count}", "${a.count}"],
  [z.string().regex(/^arn:/), "x-${a.arn}", "x-${a.arn}"],
  [z.array(z.string()).min(2), "${a.ids}", "${a.ids}"],
  [action, "${imported.anything}", "${imported.anything}"],
])("case %# is converted", (schema, yaml, x) => {
  expect(conformed(schema, yaml)).toEqual({ x });
});

test.each([
  [z.int(), '""', "x must be a number."],
  [z.int(), "1,000", "x must be a number."],
  [z.number(), ".nan", "x must be a number."],
  [z.int(), "1.5", "x must be a whole number."],
  [z.int().max(9), "10", "x must be at most 9."],
  [z.boolean(), "yes", "x must be true or false."],
  [z.string(), "[a]", "x must be text, not a list."],
  [z.enum(["FARGATE", "EC2"]), "fargate", 'x must be FARGATE or EC2. Did you mean "FARGATE"?'],
  [z.array(z.int()).max(1), "[1, 2]", "x must have at most 1 item."],
  [z.array(z.int()), "[1, a]", "x[1] must be a number."],
  [z.record(z.string().max(2), z.int()), "{abc: 1}", 'The key "abc" must have at most 2 characters.'],
  [z.union([z.string(), action]), "{type: redirect}", 'x needs the field "port".', 'x needs the field "host".'],
  [action, "{type: redirect, port: 1, hots: a}", 'Unknown field "hots". Did you mean "host"?'],
  [z.int(), "${a.arn}", "x must be a number, but ${a.arn} is text."],
  [z.int(), "${a.count}0", "x must be a number, but a reference with more around it is text."],
  [z.array(z.string()), "${a.settings}", "x must be a list, but ${a.settings} is a map."],
  [
    z.array(z.string()),
    '["${a.ids}"]',
    "x[0] must be text, but ${a.ids} is a list. Write it in place of the whole list.",
  ],
])("case %# is refused", (schema, yaml, ...messages) => {
  expect(conformed(schema, yaml)).toEqual(messages);
});
