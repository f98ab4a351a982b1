import { BatchGetImageCommand, ECRClient } from "@aws-sdk/client-ecr";
import pMap from "p-map";
import type { Aws } from "./clients.ts";
import { isNamed } from "./errors.ts";

const ECR_IMAGE =
  /^(?<accountId>\d{12})\.dkr[.-]ecr(?:-fips)?\.(?<region>[a-z0-9-]+)\.(?:amazonaws\.com(?:\.cn)?|on\.aws)\/(?<repository>[^:@]+)(?::(?<tag>[^:@]+))?(?:@(?<digest>.+))?$/;

/** All of them, so that ECR gives the manifest as it was pushed and converts nothing. */
const MANIFEST_TYPES = [
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
  "application/vnd.docker.distribution.manifest.v1+json",
];

interface EcrImage {
  accountId: string;
  region: string;
  repository: string;
  tag?: string;
  digest?: string;
}

/** Undefined for an image of another registry. */
export function ecrImage(id: string): EcrImage | undefined {
  return ECR_IMAGE.exec(id)?.groups as EcrImage | undefined;
}

/** `aws` is in the image's region. */
export async function findImage(image: EcrImage, aws: Aws): Promise<{ digest?: string; failure?: string }> {
  const { accountId, repository, tag = "latest", digest } = image;
  const query = {
    registryId: accountId,
    repositoryName: repository,
    imageIds: [digest ? { imageDigest: digest } : { imageTag: tag }],
    acceptedMediaTypes: MANIFEST_TYPES,
  };
  // Whoever may pull an image may make this call. Other accounts' repositories seldom allow DescribeImages.
  const { images, failures } = await aws.client(ECRClient).send(new BatchGetImageCommand(query));
  return { digest: images?.[0]?.imageId?.imageDigest, failure: failures?.[0]?.failureReason };
}

/** The ECR images among a release's resolved values that are certainly deleted. One that cannot be read may be there. */
export async function deletedImages(
  externals: Readonly<Record<string, string>>,
  inRegion: (region: string) => Aws,
): Promise<string[]> {
  const check = async ([key, pinned]: [string, string]): Promise<string[]> => {
    const image = key.startsWith("image ") ? ecrImage(pinned) : undefined;
    if (!image) return [];
    const isGone = await findImage(image, inRegion(image.region)).then(
      ({ digest }) => !digest,
      (error: unknown) => isNamed(error, "RepositoryNotFoundException"),
    );
    return isGone ? [pinned] : [];
  };
  return (await pMap(Object.entries(externals), check, { concurrency: 8 })).flat();
}
