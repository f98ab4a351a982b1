import { randomBytes } from "node:crypto";
import { PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { stringify } from "yaml";
import { EVENT_SOURCE, STATE_CHANGE } from "../../shared/contract/events.ts";
import type { DeploymentRecord, SpecVersion } from "../../shared/contract/record.ts";
import { executionArnOf, executionName, requestForUpload } from "../../shared/contract/request.ts";
import { aws, cloud } from "./cloud.ts";
import { type BusEvent, type Inbox, listen } from "./inbox.ts";

export interface Upload extends SpecVersion {
  deploymentId: string;
  executionArn: string;
}

/** Text or bytes as they are; anything else as YAML. */
export type SpecSource = string | Uint8Array | object;

/** A name that no other test, and no earlier run on the same cloud, has used. */
export function unique(name: string): string {
  return `${name}-${randomBytes(3).toString("hex")}`;
}

/** One stack, seen as its user sees it: uploads go in, and events come out of a queue. */
export class TestStack {
  readonly name: string;
  /** Every event about the stack, `Drift Detected` included. */
  readonly inbox: Inbox<BusEvent<DeploymentRecord>>;

  private constructor(name: string, inbox: Inbox<BusEvent<DeploymentRecord>>) {
    this.name = name;
    this.inbox = inbox;
  }

  static async named(name: string): Promise<TestStack> {
    return new TestStack(name, await listen({ source: [EVENT_SOURCE], detail: { stack: [name] } }));
  }

  async upload(spec: SpecSource, key = `specs/${this.name}.yaml`): Promise<Upload> {
    const Body =
      typeof spec === "string" || spec instanceof Uint8Array ? spec : stringify(spec, { aliasDuplicateObjects: false });
    const request = new PutObjectCommand({ Bucket: cloud.installed.specBucket, Key: key, Body });
    const { VersionId: versionId = "" } = await aws.client(S3Client).send(request);
    const asked = requestForUpload({ key, versionId });
    if (!asked) throw new Error(`An upload to ${key} starts nothing.`);
    const deploymentId = executionName(asked);
    return {
      key,
      versionId,
      deploymentId,
      executionArn: executionArnOf(cloud.installed.stateMachineArn, deploymentId),
    };
  }

  /** Uploads a spec, and waits for its final event. */
  async deploy(spec: SpecSource, key?: string): Promise<DeploymentRecord> {
    return this.final(await this.upload(spec, key));
  }

  /** The final event of a deployment, or the first final event that passes a test. */
  final(which: { deploymentId: string } | ((record: DeploymentRecord) => boolean)): Promise<DeploymentRecord> {
    const matches = typeof which === "function" ? which : isOf(which);
    return this.#find((record) => record.status !== "STARTED" && matches(record));
  }

  started(deployment: { deploymentId: string }): Promise<DeploymentRecord> {
    return this.#find((record) => record.status === "STARTED" && isOf(deployment)(record));
  }

  /** The details of the `Deployment State Change` events so far. */
  async events(): Promise<DeploymentRecord[]> {
    return (await this.inbox.all()).filter(isStateChange).map(({ detail }) => detail);
  }

  async #find(matches: (record: DeploymentRecord) => boolean): Promise<DeploymentRecord> {
    return (await this.inbox.find((event) => isStateChange(event) && matches(event.detail))).detail;
  }
}

/** A stack whose name begins with this text. */
export function newStack(name: string): Promise<TestStack> {
  return TestStack.named(unique(name));
}

function isStateChange(event: BusEvent<unknown>): boolean {
  return event["detail-type"] === STATE_CHANGE;
}

function isOf({ deploymentId }: { deploymentId: string }): (record: DeploymentRecord) => boolean {
  return (record) => record.deploymentId === deploymentId;
}
