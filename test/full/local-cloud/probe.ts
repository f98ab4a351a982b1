import { CreateRoleCommand, IAMClient } from "@aws-sdk/client-iam";
import { CreateFunctionCommand, InvokeCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { strToU8, zipSync } from "fflate";
import { aws } from "../../support/cloud.ts";
import { unique } from "../../support/stack.ts";

const SOURCE = `
import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

export async function handler({ orphan, call, exit, seconds = 0, fail, execution }) {
  if (orphan) spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
  if (call) {
    const { AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID } = process.env;
    const authorization = "AWS4-HMAC-SHA256 Credential=" + AWS_ACCESS_KEY_ID + "/20260101/us-east-1/sqs/aws4_request";
    const headers = { authorization, "x-amz-target": "AmazonSQS.CreateQueue", "content-type": "application/x-amz-json-1.0" };
    await fetch(AWS_ENDPOINT_URL, { method: "POST", headers, body: JSON.stringify({ QueueName: call }) });
  }
  if (exit) process.exit(exit);
  await sleep(seconds * 1000);
  if (fail && !execution?.RedriveCount) throw Object.assign(new Error("as asked"), { name: fail });
  return { pid: process.pid, tmp: process.env.TMPDIR, greeting: process.env.GREETING, execution };
}`;

/** A function that does what its payload asks. */
export async function createProbe() {
  const name = unique("probe");
  const Statement = [{ Effect: "Allow", Principal: { Service: "lambda.amazonaws.com" }, Action: "sts:AssumeRole" }];
  const AssumeRolePolicyDocument = JSON.stringify({ Version: "2012-10-17", Statement });
  const { Role } = await aws
    .client(IAMClient)
    .send(new CreateRoleCommand({ RoleName: name, AssumeRolePolicyDocument }));
  const lambda = aws.client(LambdaClient);
  const { FunctionArn } = await lambda.send(
    new CreateFunctionCommand({
      FunctionName: name,
      Role: Role.Arn,
      Runtime: "nodejs24.x",
      Handler: "index.handler",
      Timeout: 300,
      Environment: { Variables: { GREETING: "hello" } },
      Code: { ZipFile: zipSync({ "index.mjs": strToU8(SOURCE) }) },
    }),
  );
  const invoke = async (asked = {}) => {
    const Payload = JSON.stringify({ run: { stack: name }, ...asked });
    const reply = await lambda.send(new InvokeCommand({ FunctionName: name, Payload }));
    return JSON.parse(reply.Payload.transformToString());
  };
  return { name, arn: FunctionArn, role: Role.Arn, invoke };
}
