import { difference, intersection, uniq } from "es-toolkit";
import { expect, test } from "vitest";
import * as z from "zod";
import { SCHEMAS } from "../../../shared/kinds/registry/schemas.ts";
import { EXCEPTIONS, SAME_AS } from "../../full/residue/exceptions.ts";
import { optionalFields, readSample, SAMPLES } from "../../full/residue/fields.ts";

// test/full/residue/ deploys the samples. This needs no cloud, so a new field is noticed in every run.

function canonical(path: string): string {
  const [from, to] = Object.entries(SAME_AS).find(([prefix]) => path.startsWith(`${prefix}.`)) ?? [];
  return from ? canonical(to + path.slice(from.length)) : path;
}

const fieldsOf = (schemas) => uniq(optionalFields(schemas).map(canonical));
const takenOut = SAMPLES.flatMap((file) => [...readSample(file).takenOut].map(canonical));
const listed = Object.values(EXCEPTIONS)
  .flatMap(Object.entries)
  .flatMap(([path, keys]) => keys.split(/\s+/).map((key) => `${path}.${key}`));
const uncovered = (schemas) => difference(fieldsOf(schemas), [...takenOut, ...listed]);

test("every optional field is taken out of a sample, or is listed with its reason", () => {
  expect(uncovered(SCHEMAS)).toEqual([]);
});

test("a new field is neither", () => {
  const fields = SCHEMAS.Network.fields.extend({ logs: z.object({ days: z.int().default(7) }).optional() });
  expect(uncovered({ ...SCHEMAS, Network: { fields } })).toEqual(["Network.logs", "Network.logs.days"]);
});

test("no exception is listed twice, is taken out after all, or names a field that is gone", () => {
  expect(listed).toEqual(uniq(listed));
  expect(intersection(listed, takenOut)).toEqual([]);
  expect(difference(listed, fieldsOf(SCHEMAS))).toEqual([]);
});
