import { readFileSync } from "node:fs";
import { CommandError } from "@pulumi/pulumi/automation/index.js";
import { expect, test } from "vitest";
import { engineErrorOf, resultOfEngineErrors, resultOfError } from "../../../functions/apply/engine/errors.ts";
import { LandfallError } from "../../../shared/errors.ts";
import { packagePath } from "../../../shared/paths.ts";
import { builtVersion } from "../../engine/cli.ts";

const urnOf = (type: string, name: string) => `urn:pulumi:web::landfall::${type}::${name}`;
const [WEB, API] = ["web", "api"].map((name) => urnOf("aws:ecs/service:Service", name));
const STACK = urnOf("pulumi:pulumi:Stack", "landfall-web");
const reasonOf = (...errors) =>
  resultOfEngineErrors(
    new Error("failed"),
    errors.map(([urn, message]) => ({ urn, message })),
    String,
  ).reason;

const CALL = "creating ECS Service (web): operation error ECS: CreateService,";
const REFUSAL = "InvalidParameterException: No such subnet.";
const FROM_SDK = `${CALL} https response error StatusCode: 400, RequestID: 1f-2e, ${REFUSAL}`;

test("what a provider logs, returns and has repeated for the stack is said once, without its wrapping", () => {
  expect(
    reasonOf(
      [WEB, `sdk-v2/provider2.go:572: sdk.helper_schema: ${FROM_SDK}: provider=aws@7.16.0`],
      [WEB, `error: 1 error occurred: * ${FROM_SDK}`],
      [STACK, `error: ${FROM_SDK}`],
    ),
  ).toBe(`web: ${CALL} ${REFUSAL}`);
});

test("two resources that fail alike are both named", () => {
  expect(reasonOf([WEB, "no capacity"], [API, "no capacity"])).toBe("web: no capacity; api: no capacity");
});

test("a stack trace is left out", () => {
  const trace = "at declare (/var/task/engine.mjs:10:5) at async run (node:internal/process:95:5)";
  const message = `error: Running program '/tmp/project' failed with an unhandled exception: TypeError: no cluster ${trace}`;
  expect(reasonOf([STACK, message])).toBe("no cluster");
});

test("an error of Landfall's own loses what the SDK wrote into it", () => {
  const error = new LandfallError("NameTaken", `${'error serializing property "name": '.repeat(8)}web: shop exists`);
  expect(resultOfError(error)).toEqual({ outcome: "failed", code: "NameTaken", reason: "web: shop exists" });
});

test("no recorded failure of the engine gives a reason with its wrapping", () => {
  const recording = JSON.parse(readFileSync(packagePath(`test/fixtures/engine-errors/${builtVersion()}.json`), "utf8"));
  const texts = Object.values(recording).map(({ events, said }) => {
    const errors = events.flatMap((event) => engineErrorOf(event) ?? []);
    const { reason, why } = resultOfEngineErrors(new CommandError(said), errors, () => "web");
    return reason ?? why;
  });
  expect(texts.length).toBeGreaterThan(10);
  expect(texts.filter((text) => /\.go:\d|\d errors? occurred|rpc error|provider=|\.m?js:\d/.test(text))).toEqual([]);
});
