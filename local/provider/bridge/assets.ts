// Pulumi passes code and objects as assets and archives. Terraform reads them from files.
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { isProperties, type Properties, SIGNATURE } from "../pulumi/provider.ts";
import { type ZipEntry, zip } from "./zip.ts";

const ARCHIVE = "0def7320c3a5731c473e5ecbe6d01bc7";

/** The name holds the engine's hash of the content, which is how Terraform notices a change. */
export function fileFor(asset: Properties): string {
  return join(tmpdir(), `pulumi-asset-${asset.hash}`);
}

export function writeAsset(asset: Properties): void {
  const file = fileFor(asset);
  if (existsSync(file)) return;
  const packed = asset[SIGNATURE] !== ARCHIVE || (typeof asset.path === "string" && statSync(asset.path).isFile());
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, packed ? content(asset) : zip(entries(asset, "")));
  renameSync(draft, file);
}

function content({ path, text, uri }: Properties): Buffer {
  if (uri) throw new Error(`The local AWS provider does not fetch remote assets, such as ${uri}.`);
  return typeof path === "string" ? readFileSync(path) : Buffer.from(String(text ?? ""));
}

function entries(asset: Properties, name: string): ZipEntry[] {
  const { assets, path } = asset;
  if (asset[SIGNATURE] !== ARCHIVE) return [{ name, content: content(asset) }];
  if (isProperties(assets)) {
    return Object.entries(assets).flatMap(([key, inner]) => entries(inner as Properties, posix.join(name, key)));
  }
  if (typeof path !== "string" || !statSync(path).isDirectory()) {
    throw new Error("The local AWS provider builds archives only from folders, files and text.");
  }
  return readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((file) => statSync(join(path, file)).isFile())
    .sort()
    .map((file) => ({ name: posix.join(name, file), content: readFileSync(join(path, file)) }));
}
