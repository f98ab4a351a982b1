import { expect, test } from "vitest";
import { failureMessage } from "../../../functions/common/notify.ts";
import { putEvent } from "../../../shared/aws/put-event.ts";
import { detailOf } from "../../../shared/contract/events.ts";

const stored = { bucket: "state", key: "records/web/1.json" };
const record = {
  stack: "web",
  status: "FAILED",
  code: "Unhealthy",
  reason: "It crashed.",
  trigger: { type: "upload" },
  resources: [],
  outputs: { url: "x" },
  errors: [],
};

test("an event that fits is the record", () => {
  expect(detailOf(record, stored)).toBe(record);
});

test("one that does not keeps what is wrong, and points to the record", () => {
  const fine = Array.from({ length: 500 }, () => ({ health: "healthy", message: "é".repeat(300) }));
  const bad = { health: "failed", message: "exit code 1" };
  expect(detailOf({ ...record, resources: [...fine, bad] }, stored)).toMatchObject({
    resources: [bad],
    outputs: record.outputs,
    truncated: stored,
  });
  expect(detailOf({ ...record, outputs: { huge: "x".repeat(300_000) } }, stored).outputs).toEqual({});
});

test("an entry that PutEvents refuses is an error, although the call succeeded", async () => {
  const client = { send: async () => ({ FailedEntryCount: 1, Entries: [{ ErrorCode: "InternalFailure" }] }) };
  await expect(putEvent(client, "bus", "type", {})).rejects.toThrow("InternalFailure");
});

test("a failure message has a subject that SNS takes, whatever the key held", () => {
  const { Subject, Message } = failureMessage({ ...record, stack: `wé\nb${"x".repeat(200)}` }, "us-east-1");
  expect(Subject).toMatch(/^[ -~]{1,99}$/);
  expect(Message).toContain("It crashed.");
});
