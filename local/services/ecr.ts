import { createHash } from "node:crypto";
import {
  BatchGetImageCommand,
  ECRClient,
  type Image,
  type ImageIdentifier,
  PutImageCommand,
  type PutImageRequest,
} from "@aws-sdk/client-ecr";
import { byAction, type Call, type Service, succeeded, withParams } from "../gateway/exchange.ts";

/** A call that names a registry is about that account's repositories, where moto would look in the caller's. */
export const ecrRegistries: Service = {
  name: "ecr",
  start: () => (call, next) => next({ ...call, account: String(call.params.registryId ?? call.account) }),
};

export const ecr: Service = {
  name: "ecr",
  start: (context) =>
    byAction({
      PutImage: async (call: Call<PutImageRequest>, next) => {
        const { repositoryName, imageTag, imageManifest = "", imageManifestMediaType } = call.params;
        const client = context.moto(call).client(ECRClient);
        const find = async (id: ImageIdentifier): Promise<Image | undefined> => {
          const command = new BatchGetImageCommand({ repositoryName, imageIds: [id] });
          // PutImage itself reports a repository that is missing.
          return (await client.send(command).catch(() => undefined))?.images?.[0];
        };
        const previous = imageTag ? await find({ imageTag }) : undefined;

        // moto hashes only the layers, and gives an index one of a hundred random digests.
        const imageDigest =
          call.params.imageDigest ?? `sha256:${createHash("sha256").update(imageManifest).digest("hex")}`;
        const reply = await next(withParams(call, { ...call.params, imageDigest }));
        if (!succeeded(reply)) return reply;

        // moto deletes an image that loses its last tag. ECR keeps it, and a rollback by digest needs it.
        const lost = previous?.imageId?.imageDigest;
        if (lost && !(await find({ imageDigest: lost }))) {
          const { imageManifest, imageManifestMediaType } = previous;
          await client.send(
            new PutImageCommand({ repositoryName, imageManifest, imageManifestMediaType, imageDigest: lost }),
          );
        }

        context.emit(call, {
          source: "aws.ecr",
          detailType: "ECR Image Action",
          detail: {
            result: "SUCCESS",
            "action-type": "PUSH",
            "repository-name": repositoryName,
            "image-digest": imageDigest,
            "image-tag": imageTag,
            "manifest-media-type": imageManifestMediaType ?? JSON.parse(imageManifest).mediaType,
          },
        });
        return reply;
      },
    }),
};
