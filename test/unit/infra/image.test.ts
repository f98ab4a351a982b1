import { copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { downloadInto, imagePrograms } from "../../../infra/image/programs.ts";
import { stageImage } from "../../../infra/image/stage.ts";
import { packagePath } from "../../../shared/paths.ts";
import { builtVersion } from "../../engine/cli.ts";
import { fakeReleases, listChecksum } from "../../image/fake-releases.ts";

function folder(): string {
  const path = mkdtempSync(join(tmpdir(), "landfall-image-"));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}

test("the CLI and the plugins have the versions of the packages that drive them", () => {
  const { dependencies } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  expect(imagePrograms().map(({ url }) => basename(url))).toEqual([
    `pulumi-v${dependencies["@pulumi/pulumi"]}-linux-x64.tar.gz`,
    `pulumi-resource-aws-v${dependencies["@pulumi/aws"]}-linux-amd64.tar.gz`,
    `pulumi-resource-eks-v${dependencies["@pulumi/eks"]}-linux-amd64.tar.gz`,
    "pulumi-resource-kubernetes-v4.19.0-linux-amd64.tar.gz",
    "pulumi-resource-harness-v0.16.0-linux-amd64.tar.gz",
  ]);
});

test("the image's CLI is the version that test:engine builds, and the image says so", () => {
  expect(readFileSync(packagePath("infra/image/Dockerfile"), "utf8")).toContain(
    `\nENV LANDFALL_PULUMI_VERSION=${builtVersion()}\n`,
  );
  expect(basename(imagePrograms()[0].url)).toBe(`pulumi-v${builtVersion()}-linux-x64.tar.gz`);
});

test("the Dockerfile runs no command, and puts every program on PATH", () => {
  const dockerfile = readFileSync(packagePath("infra/image/Dockerfile"), "utf8");
  expect(dockerfile).not.toMatch(/^(RUN|ADD) /m);
  const path = /^ENV PATH=(.*)$/m.exec(dockerfile)[1].split(":");
  for (const { into, executable } of imagePrograms()) expect(path).toContain(join("/", into, executable, ".."));
});

test("staging refuses a folder with files in it, a broken archive, and one without its program", async () => {
  const releases = folder();
  const download = fakeReleases(releases);
  await expect(stageImage(releases, download)).rejects.toThrow("is not empty");
  const [cli, plugin] = imagePrograms();
  for (const [content, error] of [
    [readFileSync(await download(plugin.url)), "does not hold pulumi/pulumi"],
    ["no archive", "Cannot unpack"],
  ]) {
    writeFileSync(await download(cli.url), content);
    listChecksum(releases, cli);
    await expect(stageImage(folder(), download)).rejects.toThrow(error);
  }
});

test.each([0, 1])("archive %i is unpacked only if it matches its publisher's checksum", async (index) => {
  const download = fakeReleases(folder());
  const { url, checksumsUrl, into, executable } = imagePrograms()[index];
  copyFileSync(await fakeReleases(folder(), "#!/bin/sh\necho other\n")(url), await download(url));
  const context = folder();
  await expect(stageImage(context, download)).rejects.toThrow("where its publisher lists");
  expect(existsSync(join(context, into, executable))).toBe(false);

  writeFileSync(await download(checksumsUrl), "<html>Sign in to the proxy</html>");
  await expect(stageImage(folder(), download)).rejects.toThrow(`has no checksum for ${basename(url)}`);
});

test("a download is kept only when it is whole", async () => {
  let served = 0;
  const server = createServer((request, response) => {
    served += 1;
    if (request.url === "/whole") response.end("bytes");
    else if (request.url === "/cut")
      response.writeHead(200, { "content-length": 99 }).write("by", () => response.destroy());
    else response.writeHead(404).end();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const cache = folder();
  const get = (name: string) =>
    downloadInto(cache, () => {})(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${name}`);

  await expect(get("missing")).rejects.toThrow("HTTP status 404");
  await expect(get("cut")).rejects.toThrow("Cannot download");
  expect(readFileSync(await get("whole"), "utf8")).toBe("bytes");
  await get("whole");
  expect(served).toBe(3);
  expect(readdirSync(cache).filter((name) => !name.endsWith(".part"))).toEqual(["whole"]);
});
