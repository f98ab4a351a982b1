import { createHash, randomUUID } from "node:crypto";
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { ECR } from "@aws-sdk/client-ecr";
import { SSM } from "@aws-sdk/client-ssm";
import { expect, test } from "vitest";
import { HOME, STAGING } from "../../../local/environment.ts";
import { aws, stagingAws } from "../../support/cloud.ts";
import { listen } from "../../support/inbox.ts";

test.concurrent("a push is announced, and an image outlives its tag", async () => {
  const ecr = aws.client(ECR);
  const repositoryName = `app-${randomUUID()}`;
  const inbox = await listen({ source: ["aws.ecr"], detail: { "repository-name": [repositoryName] } }, "default");
  await ecr.createRepository({ repositoryName });
  const push = async (size) => {
    const mediaType = "application/vnd.oci.image.manifest.v1+json";
    const imageManifest = JSON.stringify({ schemaVersion: 2, mediaType, config: { size }, layers: [] });
    await ecr.putImage({ repositoryName, imageManifest, imageTag: "latest" });
    return `sha256:${createHash("sha256").update(imageManifest).digest("hex")}`;
  };
  const [first, second] = [await push(1), await push(2)];

  expect(await inbox.find(({ detail }) => detail["image-digest"] === second)).toMatchObject({
    "detail-type": "ECR Image Action",
    detail: { result: "SUCCESS", "action-type": "PUSH", "image-tag": "latest" },
  });
  const { images } = await ecr.batchGetImage({
    repositoryName,
    imageIds: [{ imageTag: "latest" }, { imageDigest: first }],
  });
  expect(images.map(({ imageId }) => imageId.imageDigest)).toEqual([second, first]);
});

test.concurrent("each change to a parameter is announced", async () => {
  const ssm = aws.client(SSM);
  const Name = `/test/${randomUUID()}`;
  const inbox = await listen({ source: ["aws.ssm"], detail: { name: [Name] } }, "default");
  await ssm.putParameter({ Name, Type: "String", Value: "1" });
  await ssm.putParameter({ Name, Value: "2", Overwrite: true });
  await ssm.deleteParameter({ Name });

  for (const operation of ["Create", "Update", "Delete"]) {
    expect(await inbox.find(({ detail }) => detail.operation === operation)).toMatchObject({
      "detail-type": "Parameter Store Change",
      resources: [`arn:aws:ssm:us-east-1:123456789012:parameter${Name}`],
      detail: { type: "String" },
    });
  }
});

test.concurrent("an image is looked up in the registry that the call names", async () => {
  const repositoryName = `shared-${randomUUID()}`;
  const [ecr, theirs] = [aws.client(ECR), stagingAws.client(ECR)];
  await ecr.createRepository({ repositoryName });
  const imageManifest = JSON.stringify({ mediaType: "application/vnd.oci.image.manifest.v1+json", layers: [] });
  await ecr.putImage({ repositoryName, imageManifest, imageTag: "1" });
  const query = { repositoryName, imageIds: [{ imageTag: "1" }] };

  expect((await theirs.batchGetImage({ ...query, registryId: HOME.account })).images).toHaveLength(1);
  await expect(ecr.batchGetImage({ ...query, registryId: STAGING.account })).rejects.toThrow("does not exist");
});

test.concurrent("a log group's tags go with it", async () => {
  const logs = aws.client(CloudWatchLogs);
  const logGroupName = randomUUID();
  await logs.createLogGroup({ logGroupName, tags: { owner: "first" } });
  await logs.deleteLogGroup({ logGroupName });
  await logs.createLogGroup({ logGroupName, tags: { team: "second" } });
  const resourceArn = `arn:aws:logs:${HOME.region}:${HOME.account}:log-group:${logGroupName}`;
  expect((await logs.listTagsForResource({ resourceArn })).tags).toEqual({ team: "second" });
});
