import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import type { SpecSource } from "../shared/contract/record.ts";

/** What GitHub Actions, GitLab, CircleCI, Buildkite, CodeBuild and Jenkins call a job's commit and its page. */
const COMMITS = [
  "GITHUB_SHA",
  "CI_COMMIT_SHA",
  "CIRCLE_SHA1",
  "BUILDKITE_COMMIT",
  "CODEBUILD_RESOLVED_SOURCE_VERSION",
  "GIT_COMMIT",
];
const URLS = ["CI_JOB_URL", "CIRCLE_BUILD_URL", "BUILDKITE_BUILD_URL", "CODEBUILD_BUILD_URL", "BUILD_URL"];

/** Where a file comes from, by the repository that it lies in and by the CI job, as far as there are any. */
export async function sourceOfFile(file: string, env: NodeJS.ProcessEnv = process.env): Promise<SpecSource> {
  const args = ["log", "-1", "--no-show-signature", "--format=%H%n%s"];
  const { stdout = "" } = await promisify(execFile)("git", args, { cwd: dirname(file), timeout: 5000 }).catch(() => ({
    stdout: "",
  }));
  const [commit, message] = stdout.split("\n");
  const first = (names: string[]): string | undefined => names.map((name) => env[name]).find(Boolean);
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: run } = env;
  return {
    commit: commit || first(COMMITS),
    message,
    url: run ? `${server}/${repository}/actions/runs/${run}` : first(URLS),
  };
}
