import {
  BatchDeleteImageCommand,
  CreateRepositoryCommand,
  DeleteRepositoryCommand,
  DescribeImagesCommand,
  DescribeRepositoriesCommand,
  type ECRClient,
  GetAuthorizationTokenCommand,
  ListImagesCommand,
  SetRepositoryPolicyCommand,
} from "@aws-sdk/client-ecr";
import { unlessMissing } from "../../shared/aws/errors.ts";
import { type Layout, OWN_TAG } from "../layout.ts";
import { documentOf } from "../policies/document.ts";

const MISSING = "RepositoryNotFoundException";

/** The apply function's images. It is made apart from the Pulumi program, since the function needs an image in it. */
export class Repository {
  readonly #ecr: ECRClient;
  readonly #layout: Layout;
  readonly #named: { repositoryName: string };

  constructor(ecr: ECRClient, layout: Layout) {
    this.#ecr = ecr;
    this.#layout = layout;
    this.#named = { repositoryName: `${layout.base}-apply` };
  }

  /** Undefined while the repository does not exist. */
  async uri(): Promise<string | undefined> {
    const describe = new DescribeRepositoriesCommand({ repositoryNames: [this.#named.repositoryName] });
    return (await unlessMissing(this.#ecr.send(describe), MISSING))?.repositories?.[0]?.repositoryUri;
  }

  /** Makes it if it is missing, lets Lambda pull from it, and returns its address. */
  async ensure(): Promise<string> {
    const uri = (await this.uri()) ?? (await this.#create());
    const policyText = documentOf([
      {
        Sid: "LambdaPulls",
        Effect: "Allow",
        Principal: { Service: "lambda.amazonaws.com" },
        Action: ["ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"],
        Condition: { ArnLike: { "aws:SourceArn": this.#layout.arn("lambda", "function:*") } },
      },
    ]);
    await this.#ecr.send(new SetRepositoryPolicyCommand({ ...this.#named, policyText }));
    return uri;
  }

  async has(imageTag: string): Promise<boolean> {
    const describe = new DescribeImagesCommand({ ...this.#named, imageIds: [{ imageTag }] });
    return (await unlessMissing(this.#ecr.send(describe), "ImageNotFoundException")) !== undefined;
  }

  async password(): Promise<string> {
    const { authorizationData } = await this.#ecr.send(new GetAuthorizationTokenCommand());
    return atob(authorizationData?.[0]?.authorizationToken ?? "").replace(/^AWS:/, "");
  }

  /** A lifecycle rule could expire the image in use after a few failed upgrades. This runs only after one that worked. */
  async keepOnly(tag: string): Promise<void> {
    const { imageIds = [] } = await this.#ecr.send(new ListImagesCommand({ ...this.#named, maxResults: 100 }));
    const old = imageIds.filter(({ imageTag }) => imageTag && imageTag !== tag).map(({ imageTag }) => ({ imageTag }));
    if (old.length > 0) await this.#ecr.send(new BatchDeleteImageCommand({ ...this.#named, imageIds: old }));
  }

  async remove(): Promise<void> {
    await unlessMissing(this.#ecr.send(new DeleteRepositoryCommand({ ...this.#named, force: true })), MISSING);
  }

  async #create(): Promise<string> {
    const tags = [{ Key: OWN_TAG, Value: this.#layout.install }];
    const create = new CreateRepositoryCommand({ ...this.#named, imageTagMutability: "IMMUTABLE", tags });
    return (await this.#ecr.send(create)).repository?.repositoryUri ?? "";
  }
}
