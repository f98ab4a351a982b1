import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { shippedCli } from "../../../infra/account/cli.ts";
import { imagePrograms } from "../../../infra/image/programs.ts";
import { builtVersion } from "../../engine/cli.ts";
import { fakeReleases } from "../../image/fake-releases.ts";

// The fake releases are those of the image's platform.
test.runIf(process.platform === "linux" && process.arch === "x64")(
  "the installer runs the release that the image ships, and not a damaged download of it",
  async () => {
    const cache = mkdtempSync(join(tmpdir(), "landfall-cli-"));
    onTestFinished(() => rmSync(cache, { recursive: true }));
    const download = fakeReleases(cache, `#!/bin/sh\necho v${builtVersion()}\n`);

    const { command, version } = await shippedCli(download);
    expect(command).toBe(join(cache, `pulumi-v${builtVersion()}-linux-x64/bin/pulumi`));
    expect(String(version)).toBe(builtVersion());
    expect((await shippedCli(download)).command).toBe(command);

    writeFileSync(await download(imagePrograms()[0].url), "damaged");
    await expect(shippedCli(download)).rejects.toThrow("where its publisher lists");
  },
);
