import { uniq, uniqBy } from "es-toolkit";
import { expect, test } from "vitest";
import { STAGING } from "../../local/environment.ts";
import { installedPolicies } from "../iam/installed.ts";
import { requestsOf, rolesMadeIn } from "../iam/requests.ts";
import { aws, calls, stagingAws } from "../support/cloud.ts";

const installed = installedPolicies((account) => (account === STAGING.account ? stagingAws : aws));
const all = calls();
const isOwn = (role = "") => role.includes(":role/landfall/");
// A ciphertext names its own key, so a call to decrypt does not.
const KeyId = all.find(({ action, role }) => action === "Encrypt" && isOwn(role))?.params.KeyId;
const own = all
  .filter(({ role }) => isOwn(role))
  .map((call) => (call.action === "Decrypt" ? { ...call, params: { KeyId, ...call.params } } : call));

test("every call of Landfall's functions was made with one of its roles", () => {
  const others = all.filter((call) => call.function?.startsWith("landfall-") && !isOwn(call.role));
  expect(uniq(others.map(({ role, service, action }) => `${role} ${service}:${action}`))).toEqual([]);
});

test("the installed policies allow every call that Landfall's roles made", async () => {
  const made = rolesMadeIn(all);
  const asked = uniqBy(
    own.flatMap((call) => requestsOf(call, made).map((request) => ({ role: call.role, request }))),
    (each) => JSON.stringify(each),
  );
  const refused = new Map<string, string>();
  for (const { role, request } of asked) {
    const decision = await installed.decide(await installed.role(role), request);
    if (decision !== "Allowed")
      refused.set(`${role.split("/").at(-1)} ${request.action} on ${request.resource}`, decision);
  }
  expect(asked.length).toBeGreaterThan(0);
  expect(Object.fromEntries(refused)).toEqual({});
});

test("none of those roles is granted a wildcard action", async () => {
  const roles = await Promise.all(uniq(own.map(({ role }) => role)).map((arn) => installed.role(arn)));
  const grants = roles
    .flatMap(({ policies }) => policies.flatMap((policy) => policy.Statement))
    .filter(({ Effect }) => Effect === "Allow");
  expect(grants.length).toBeGreaterThan(0);
  expect(grants.filter(({ Action, NotAction }) => NotAction || /[*?]/.test(String(Action)))).toEqual([]);
});
