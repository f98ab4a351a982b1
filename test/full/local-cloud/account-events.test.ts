import { createHash, randomUUID } from "node:crypto";
import { ECR } from "@aws-sdk/client-ecr";
import { SSM } from "@aws-sdk/client-ssm";
import { expect, test } from "vitest";
import { aws } from "../../support/cloud.ts";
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
