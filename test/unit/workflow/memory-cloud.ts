import { markOpen } from "../../../functions/common/executions.ts";
import { acquire } from "../../../functions/lease/acquire.ts";
import { publish } from "../../../functions/publish/publish.ts";
import { validate } from "../../../functions/validate/validate.ts";
import { executionName, requestForUpload } from "../../../shared/contract/request.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { readHead, updateHead } from "../../../shared/store/stack-head.ts";
import { end, newRun } from "../../../statemachine/run.ts";
import { awsError, ENV, fakeInstallation } from "../cli/fake-installation.ts";
import { T0 } from "./runs.ts";

const TARGET = { prefix: "", region: "us-east-1", roleArn: "arn:aws:iam::123456789012:role/deploy", importsFrom: [] };

/** The real tasks around the engine, on buckets in memory, so that a test can choose the order of their steps. */
export function memoryCloud() {
  const { installation, answers, objects, sent } = fakeInstallation();
  const { aws, store } = installation;
  const versions = new Map();
  const statuses = new Map();
  const { GetObject } = answers;
  answers.GetObject = (input) => (input.VersionId ? versions.get(input.VersionId) : GetObject(input));
  answers.DeleteObject = ({ Bucket, Key }) => objects.delete(`${Bucket}/${Key}`);
  answers.DescribeExecution = ({ executionArn }) => {
    if (!statuses.has(executionArn)) throw awsError("ExecutionDoesNotExist");
    return { status: statuses.get(executionArn) };
  };
  const settings = { specBucket: "specs", stateMachineArn: ENV.LANDFALL_STATE_MACHINE, targets: [TARGET] };
  const services = { settings, aws, store, now: () => T0, logger: { info() {}, error() {} }, countEnding() {} };

  async function start(request) {
    const deploymentId = executionName(request);
    const holder = { deploymentId, executionArn: `arn:${deploymentId}`, redrives: 0 };
    statuses.set(holder.executionArn, "RUNNING");
    await markOpen(services, holder, request);
    return validate(newRun(request, holder, T0), services);
  }

  /** Gives the validated deployment of the next version: v1, v2 and so on. */
  function upload(text = `version: 1\ndescription: d${versions.size}\nresources: { group: { kind: SecurityGroup } }`) {
    const VersionId = `v${versions.size + 1}`;
    const Body = { transformToByteArray: async () => Buffer.from(text) };
    versions.set(VersionId, { VersionId, LastModified: new Date(versions.size * 1000), Body });
    return start(requestForUpload({ key: "specs/web.yaml", versionId: VersionId }));
  }

  /** Stands for the engine and for health, up to Publish. */
  async function apply(run, status = "SUCCEEDED") {
    await updateHead(store, "web", (head) => ({ ...head, dirty: true }));
    const applied = { version: 1, checks: [], outputs: {}, inventory: [] };
    await store.write(stateKeys.applied("web", run.deploymentId, "new"), applied);
    return end({ ...run, verified: status === "SUCCEEDED" ? "new" : undefined }, { status, code: "", reason: "" });
  }

  const finish = async (run, status) => publish(await apply(run, status), services);
  return {
    services,
    answers,
    statuses,
    start,
    upload,
    apply,
    finish,
    deploy: async () => finish(await acquire(await upload(), services)),
    head: () => readHead(store, "web"),
    announced: () => sent("PutEvents").map(({ Entries }) => JSON.parse(Entries[0].Detail).status),
  };
}
