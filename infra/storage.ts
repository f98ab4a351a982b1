import { Alias } from "@pulumi/aws/kms/alias.js";
import { Key } from "@pulumi/aws/kms/key.js";
import { Bucket } from "@pulumi/aws/s3/bucket.js";
import { BucketPolicy } from "@pulumi/aws/s3/bucketPolicy.js";
import { BucketPublicAccessBlock } from "@pulumi/aws/s3/bucketPublicAccessBlock.js";
import type { s3 } from "@pulumi/aws/types/input.js";
import type * as pulumi from "@pulumi/pulumi";
import type { Statement } from "../functions/access.ts";
import { FUNCTIONS, type Layout } from "./layout.ts";
import { onlyWriters, requireTls } from "./policies/buckets.ts";
import { documentOf } from "./policies/document.ts";

const PLAN_DAYS = 14;
/** How long an overwritten state file can still be restored by hand. */
const OLD_STATE_DAYS = 30;

export interface Storage {
  specBucket: Bucket;
  stateBucket: Bucket;
  key: Key;
}

/** The buckets and the key. They are protected, and outlive `landfall uninstall`. */
export function addStorage(layout: Layout, options: pulumi.CustomResourceOptions): Storage {
  const kept = { ...options, protect: true };

  const addBucket = (job: string, name: string, rules: s3.BucketLifecycleRule[], statements: Statement[]): Bucket => {
    // The separate resources for these three settings poll for a minute or more; the bucket's own fields do not.
    const bucket = new Bucket(
      job,
      {
        bucket: name,
        versioning: { enabled: true },
        serverSideEncryptionConfiguration: { rule: { applyServerSideEncryptionByDefault: { sseAlgorithm: "AES256" } } },
        lifecycleRules: rules,
      },
      kept,
    );
    const block = new BucketPublicAccessBlock(
      job,
      {
        bucket: bucket.bucket,
        blockPublicAcls: true,
        blockPublicPolicy: true,
        ignorePublicAcls: true,
        restrictPublicBuckets: true,
      },
      options,
    );
    // S3 refuses two changes to one bucket's settings at the same time.
    const policy = documentOf([requireTls(layout.bucketArn(name)), ...statements]);
    new BucketPolicy(job, { bucket: block.bucket, policy }, options);
    return bucket;
  };

  const key = new Key(
    "secrets",
    { description: `Encrypts the secrets in the state of ${layout.install}`, enableKeyRotation: true },
    kept,
  );
  new Alias("secrets", { name: `alias/${layout.base}`, targetKeyId: key.keyId }, options);

  const writers = FUNCTIONS.map((name) => layout.role(name).arn);
  return {
    specBucket: addBucket("specs", layout.specBucket, specLifecycle(), []),
    stateBucket: addBucket("state", layout.stateBucket, stateLifecycle(layout.settings.logRetentionDays), [
      onlyWriters(layout.bucketArn(layout.stateBucket), writers),
    ]),
    key,
  };
}

/** Every version under specs/ stays: history and rollback read them. */
function specLifecycle(): s3.BucketLifecycleRule[] {
  return [expire("plans/", PLAN_DAYS), tidy()];
}

/** Current objects under stacks/, records/, releases/, doubts/ and .pulumi/stacks/ never expire. */
function stateLifecycle(logDays: number): s3.BucketLifecycleRule[] {
  return [
    expire(".pulumi/history/", OLD_STATE_DAYS),
    expire(".pulumi/backups/", OLD_STATE_DAYS),
    expire("logs/", logDays),
    expire("plans/", PLAN_DAYS),
    { ...tidy(), noncurrentVersionExpiration: { days: OLD_STATE_DAYS } },
  ];
}

function expire(prefix: string, days: number): s3.BucketLifecycleRule {
  return {
    id: `expire ${prefix}`,
    enabled: true,
    prefix,
    expiration: { days },
    noncurrentVersionExpiration: { days: 1 },
  };
}

function tidy(): s3.BucketLifecycleRule {
  return {
    id: "tidy",
    enabled: true,
    abortIncompleteMultipartUploadDays: 1,
    expiration: { expiredObjectDeleteMarker: true },
  };
}
