import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { median } from "es-toolkit";
import { stringify } from "yaml";
import { packagePath } from "../../shared/paths.ts";
import { cloud } from "../support/cloud.ts";
import { specOfSize } from "./scale.ts";

/** In a fresh process, and without its start-up, which would hide the growth. Memory is the peak beyond start-up's. */
const PROBE = `
  import { readFileSync } from "node:fs";
  import { readSpec } from ${JSON.stringify(packagePath("shared/kinds/registry/schemas.ts"))};
  const bytes = readFileSync(process.argv[1]);
  const [before, began] = [process.memoryUsage.rss(), performance.now()];
  if (!readSpec(bytes).valid) throw new Error("The benchmark's spec is not valid.");
  console.log(JSON.stringify({ milliseconds: performance.now() - began, megabytes: (process.resourceUsage().maxRSS * 1024 - before) / 1e6 }));
`;

export async function validation(runs) {
  const measure = async (size) => {
    const file = join(cloud.dir, `validate-${size}.yaml`);
    const spec = specOfSize(size, "app:1", {
      subnets: ["subnet-0123456789abcdef0"],
      securityGroups: ["sg-0123456789abcdef0"],
    });
    writeFileSync(file, stringify(spec, { aliasDuplicateObjects: false }));
    const samples = [];
    for (let run = 0; run < runs; run++) {
      samples.push(
        JSON.parse((await promisify(execFile)(process.execPath, ["--input-type=module", "-e", PROBE, file])).stdout),
      );
    }
    return {
      milliseconds: median(samples.map((one) => one.milliseconds)),
      megabytes: median(samples.map((one) => one.megabytes)),
    };
  };
  const [hundred, thousand] = [await measure(100), await measure(1000)];
  return {
    ratios: {
      validateTime: thousand.milliseconds / hundred.milliseconds,
      validateMemory: thousand.megabytes / hundred.megabytes,
    },
    figures: { hundred, thousand },
  };
}
