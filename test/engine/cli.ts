import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { toolPath } from "../../local/tools.ts";

const MODULE = "github.com/pulumi/pulumi/pkg/v3";

/** The version that go.mod requires. */
export function builtVersion(): string {
  const goMod = readFileSync(join(import.meta.dirname, "go.mod"), "utf8");
  return goMod.split(`${MODULE} v`)[1].split(/\s/)[0];
}

/** Builds the CLI unless the tool cache has it, and returns the folder that holds it. */
export function buildCli(): string {
  const version = builtVersion();
  const folder = join(dirname(toolPath()), `pulumi-${version}`);
  const program = join(folder, "pulumi");
  if (existsSync(program)) return folder;
  if (spawnSync("go", ["version"]).error) {
    console.error(`Building Pulumi ${version} needs Go, which is not on PATH. Get it from https://go.dev/dl/.`);
    process.exit(1);
  }
  console.error(`Building Pulumi ${version} into ${folder} (once)…`);
  // The tag, the version and the absence of cgo are those of Pulumi's own releases.
  const linker = `-ldflags=-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v${version}`;
  const flags = ["-tags=osusergo", "-gcflags=all=-dwarf=false", linker];
  execFileSync("go", ["build", ...flags, "-o", `${program}.part`, `${MODULE}/cmd/pulumi`], {
    cwd: import.meta.dirname,
    env: { ...process.env, CGO_ENABLED: "0" },
    stdio: "inherit",
  });
  renameSync(`${program}.part`, program);
  return folder;
}
