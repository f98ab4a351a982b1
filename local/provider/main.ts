// `pulumi-resource-aws` for machines that cannot download Pulumi's own.
import { findBinary, startTerraform } from "./terraform/process.ts";

// Terraform's start-up is the longest step, so it begins before anything else is loaded.
const binary = findBinary();
const started = startTerraform(binary);

const [{ serveProvider }, { AwsProvider }, { Terraform }, { SchemaCache }] = await Promise.all([
  import("./pulumi/serve.ts"),
  import("./aws-provider.ts"),
  import("./terraform/client.ts"),
  import("./terraform/schema-cache.ts"),
]);
const terraform = new Terraform(started);
await serveProvider(new AwsProvider(terraform, new SchemaCache(binary, terraform)));
