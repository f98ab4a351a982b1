import { spawnSync } from "node:child_process";
import { InstallError } from "../errors.ts";

const WITHOUT_DOCKER = "or build the image elsewhere from `landfall install --stage FOLDER` and pass --image";

/** What keeps Docker from building here, if anything does. */
export function dockerProblem(): string | undefined {
  const engine = spawnSync("docker", ["info"], { encoding: "utf8" });
  if (engine.error) return `Docker is not on PATH. Install it, ${WITHOUT_DOCKER}.`;
  if (engine.status !== 0)
    return `Docker's engine does not answer (${engine.stderr.trim().split("\n")[0]}). Start it, ${WITHOUT_DOCKER}.`;
  if (spawnSync("docker", ["buildx", "version"]).status !== 0)
    return `Docker has no buildx plugin. Install it, ${WITHOUT_DOCKER}.`;
  return undefined;
}

export function buildAndPush(folder: string, imageUri: string, password: string): void {
  const [registry = ""] = imageUri.split("/");
  docker(["login", "--username", "AWS", "--password-stdin", registry], password);
  // Lambda refuses an image index, which a second platform or an attestation would make.
  docker([
    "buildx",
    "build",
    "--platform=linux/amd64",
    "--provenance=false",
    "--sbom=false",
    "--push",
    "--tag",
    imageUri,
    folder,
  ]);
}

function docker(args: string[], input = ""): void {
  const { status } = spawnSync("docker", args, { input, stdio: ["pipe", 2, 2] });
  if (status !== 0) throw new InstallError(`docker ${args[0]} failed; its own message is above.`);
}
