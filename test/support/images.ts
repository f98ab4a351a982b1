import { ECR } from "@aws-sdk/client-ecr";
import { aws } from "./cloud.ts";
import { inject } from "./faults.ts";
import { unique } from "./stack.ts";

export interface Repository {
  name: string;
  /** The image with the tag `live`. */
  image: string;
  /** Gives the digest. Each `build` is another image. */
  push(build: string, tag?: string): Promise<string>;
}

/** For a change before a first deployment, whose event could arrive after that has begun, and start one more. */
export async function withoutEvent<Result>(contains: string, change: () => Promise<Result>): Promise<Result> {
  await using dropped = await inject({ on: "event", contains, effect: "drop" });
  const result = await change();
  await dropped.struck();
  return result;
}

export async function newRepository(): Promise<Repository> {
  const ecr = aws.client(ECR);
  const repositoryName = unique("shop");
  const { repository } = await ecr.createRepository({ repositoryName });
  return {
    name: repositoryName,
    image: `${repository?.repositoryUri}:live`,
    async push(build, imageTag) {
      const mediaType = "application/vnd.oci.image.manifest.v1+json";
      const imageManifest = JSON.stringify({ schemaVersion: 2, mediaType, layers: [], annotations: { build } });
      return (await ecr.putImage({ repositoryName, imageManifest, imageTag })).image?.imageId?.imageDigest ?? "";
    },
  };
}
