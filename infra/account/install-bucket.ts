import {
  type BucketLocationConstraint,
  CreateBucketCommand,
  HeadBucketCommand,
  PutBucketLifecycleConfigurationCommand,
  PutBucketPolicyCommand,
  PutBucketVersioningCommand,
  PutPublicAccessBlockCommand,
  type S3Client,
} from "@aws-sdk/client-s3";
import * as z from "zod";
import { httpStatusOf } from "../../shared/aws/errors.ts";
import { Store } from "../../shared/store/store.ts";
import { InstallError } from "../errors.ts";
import type { Layout } from "../layout.ts";
import { requireTls } from "../policies/buckets.ts";
import { documentOf } from "../policies/document.ts";
import { type InstallSettings, installSettings } from "../settings.ts";

const stored = z.object({ version: z.literal(1), settings: installSettings });

/** Whether the bucket exists in this account. Bucket names are global, so someone else may hold one of ours. */
export async function bucketExists(s3: S3Client, Bucket: string, ExpectedBucketOwner: string): Promise<boolean> {
  try {
    await s3.send(new HeadBucketCommand({ Bucket, ExpectedBucketOwner }));
    return true;
  } catch (error) {
    if (httpStatusOf(error) === 404) return false;
    if (httpStatusOf(error) !== 403) throw error;
    throw new InstallError(
      `The bucket ${Bucket} is closed to these credentials. If another account owns it, choose another name in the settings.`,
    );
  }
}

/** Holds the install's own Pulumi state, and the settings that it was last run with. */
export class InstallBucket {
  readonly name: string;
  readonly #s3: S3Client;
  readonly #store: Store;
  readonly #layout: Layout;
  readonly #accountId: string;

  constructor(s3: S3Client, layout: Layout, accountId: string) {
    this.name = `${layout.base}-install-${accountId}-${layout.region}`;
    this.#s3 = s3;
    this.#store = new Store(s3, this.name);
    this.#layout = layout;
    this.#accountId = accountId;
  }

  async readSettings(): Promise<InstallSettings | undefined> {
    if (!(await bucketExists(this.#s3, this.name, this.#accountId))) return undefined;
    return (await this.#store.read(this.#settingsKey, stored))?.settings;
  }

  async writeSettings(settings: InstallSettings): Promise<void> {
    await this.#store.write(this.#settingsKey, { version: 1, settings } satisfies z.infer<typeof stored>);
  }

  async holds(prefix: string): Promise<boolean> {
    return (await bucketExists(this.#s3, this.name, this.#accountId)) && (await this.#store.list(prefix)).length > 0;
  }

  /** Each step can be repeated, so a run that stopped halfway is finished by the next. S3 encrypts by default. */
  async ensure(): Promise<void> {
    const [s3, Bucket] = [this.#s3, this.name];
    if (!(await bucketExists(s3, Bucket, this.#accountId))) {
      const LocationConstraint = this.#layout.region as BucketLocationConstraint;
      // S3 refuses us-east-1 as a location, and takes the lack of one to mean it.
      const where = this.#layout.region === "us-east-1" ? {} : { CreateBucketConfiguration: { LocationConstraint } };
      await s3.send(new CreateBucketCommand({ Bucket, ...where }));
    }
    const blockAll = {
      BlockPublicAcls: true,
      BlockPublicPolicy: true,
      IgnorePublicAcls: true,
      RestrictPublicBuckets: true,
    };
    await s3.send(new PutPublicAccessBlockCommand({ Bucket, PublicAccessBlockConfiguration: blockAll }));
    await s3.send(
      new PutBucketPolicyCommand({ Bucket, Policy: documentOf([requireTls(this.#layout.bucketArn(Bucket))]) }),
    );
    await s3.send(
      new PutBucketLifecycleConfigurationCommand({
        Bucket,
        LifecycleConfiguration: {
          Rules: [
            {
              ID: "tidy",
              Status: "Enabled",
              Filter: { Prefix: "" },
              NoncurrentVersionExpiration: { NoncurrentDays: 30 },
            },
          ],
        },
      }),
    );
  }

  /**
   * For after Pulumi has run. For some minutes after versioning is first turned on, S3 may answer that an object
   * which was just written does not exist, and Pulumi would take its own state for missing.
   */
  async keepVersions(): Promise<void> {
    const VersioningConfiguration = { Status: "Enabled" } as const;
    await this.#s3.send(new PutBucketVersioningCommand({ Bucket: this.name, VersioningConfiguration }));
  }

  get #settingsKey(): string {
    return `settings/${this.#layout.install}.json`;
  }
}
