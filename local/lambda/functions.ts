import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { GetFunctionCommand, GetFunctionEventInvokeConfigCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { GetObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { unzipSync } from "fflate";
import { unlessMissing } from "../../shared/aws/errors.ts";
import { placeOf } from "../gateway/callers.ts";
import { AwsError, type Context } from "../gateway/exchange.ts";
import { APPLY_REPOSITORY, pullApplyImage } from "./apply-image.ts";

export interface LambdaFunction {
  arn: string;
  name: string;
  role: string;
  handler: string;
  timeoutSeconds: number;
  memoryMb: number;
  variables: Record<string, string>;
  concurrency: number;
  /** The folder that holds its code. */
  code: string;
  /** For asynchronous invocations: how often a failed one is repeated, and where it goes then. */
  retries: number;
  onFailure: string | undefined;
}

export interface UploadedCode {
  ZipFile?: string;
  S3Bucket?: string;
  S3Key?: string;
  S3ObjectVersion?: string;
  ImageUri?: string;
}

/** moto keeps each function's settings; this keeps its code, and both together until one changes. */
export class Functions {
  readonly #context: Context;
  readonly #tmp: string;
  readonly #code = new Map<string, string>();
  readonly #known = new Map<string, LambdaFunction>();

  constructor(context: Context, tmp: string) {
    this.#context = context;
    this.#tmp = tmp;
  }

  /** The same object for as long as the function stays the same. */
  async get(arn: string): Promise<LambdaFunction> {
    const found = this.#known.get(arn) ?? (await this.#load(arn));
    if (!this.#known.has(arn)) this.#known.set(arn, found);
    return this.#known.get(arn) ?? found;
  }

  forget(arn: string): void {
    this.#known.delete(arn);
  }

  useFolder(arn: string, folder: string): void {
    this.#code.set(arn, folder);
    this.forget(arn);
  }

  async upload(arn: string, code: UploadedCode): Promise<void> {
    if (code.ImageUri?.startsWith(APPLY_REPOSITORY)) return this.useFolder(arn, pullApplyImage(this.#tmp));
    if (code.ImageUri) return void this.#code.delete(arn);
    const folder = await mkdtemp(join(this.#tmp, "code-"));
    const files = unzipSync(await this.#zipOf(arn, code), { filter: ({ name }) => !name.endsWith("/") });
    for (const [name, content] of Object.entries(files)) {
      // Resolved against a root first, so that no name leads out of the folder.
      const path = join(folder, join("/", name));
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content);
    }
    this.useFolder(arn, folder);
  }

  async #zipOf(arn: string, { ZipFile, S3Bucket, S3Key, S3ObjectVersion }: UploadedCode): Promise<Uint8Array> {
    if (ZipFile) return Buffer.from(ZipFile, "base64");
    const s3 = this.#context.moto(placeOf(arn)).client(S3Client);
    const { Body } = await s3.send(new GetObjectCommand({ Bucket: S3Bucket, Key: S3Key, VersionId: S3ObjectVersion }));
    return (await Body?.transformToByteArray()) ?? new Uint8Array();
  }

  async #load(arn: string): Promise<LambdaFunction> {
    const lambda = this.#context.moto(placeOf(arn)).client(LambdaClient);
    const name = arn.split(":")[6] ?? "";
    const found = await unlessMissing(
      lambda.send(new GetFunctionCommand({ FunctionName: name })),
      "ResourceNotFoundException",
    );
    if (!found?.Configuration) throw new AwsError("ResourceNotFoundException", `Function not found: ${arn}`, 404);
    const code = this.#code.get(arn);
    if (!code)
      throw new AwsError("InvalidParameterValueException", "The local cloud runs no image but the apply function's.");
    const queueing = await unlessMissing(
      lambda.send(new GetFunctionEventInvokeConfigCommand({ FunctionName: name })),
      "ResourceNotFoundException",
    );
    const { Role = "", Handler = "index.handler", Timeout = 3, MemorySize = 128, Environment } = found.Configuration;
    return {
      arn,
      name,
      code,
      role: Role,
      handler: Handler,
      timeoutSeconds: Timeout,
      memoryMb: MemorySize,
      variables: Environment?.Variables ?? {},
      concurrency: found.Concurrency?.ReservedConcurrentExecutions ?? Number.POSITIVE_INFINITY,
      retries: queueing?.MaximumRetryAttempts ?? 2,
      onFailure: queueing?.DestinationConfig?.OnFailure?.Destination,
    };
  }
}
