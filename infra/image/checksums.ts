import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import { InstallError } from "../errors.ts";
import type { Download, Program } from "./programs.ts";

/** A line as `sha256sum` or `shasum` writes it. Pulumi lists the CLI with SHA-256, and most plugins with SHA-1. */
const LINE = /^(?<sum>[\da-f]{64}|[\da-f]{40})\s+\*?(?:\.\/)?(?<name>\S+)\s*$/gim;

/** The path of a program's archive, once it matches its publisher's checksum. One from the cache is checked again. */
export async function verifiedArchive({ url, checksumsUrl }: Program, download: Download): Promise<string> {
  const list = await download(checksumsUrl);
  const lines = [...(await readFile(list, "utf8")).matchAll(LINE)];
  const wanted = lines.find(({ groups }) => groups?.name === basename(url))?.groups?.sum?.toLowerCase();
  if (!wanted) throw new InstallError(`${list} has no checksum for ${basename(url)}. Delete it, and run this again.`);

  const archive = await download(url);
  const hash = createHash(wanted.length === 64 ? "sha256" : "sha1");
  await pipeline(createReadStream(archive), hash);
  const found = hash.digest("hex");
  if (found === wanted) return archive;
  throw new InstallError(
    `${archive} has the checksum ${found}, where its publisher lists ${wanted}. Delete it, and run this again.`,
  );
}
