import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { access, constants } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { once } from "es-toolkit/function";
import type { Terraform } from "./client.ts";
import type { Block, Schemas } from "./protocol.ts";

export type Section = "provider" | "resource" | "data";

/** Raise it when the stored form changes. */
const FORMAT = 1;

/**
 * The provider's schema, one file per type. Fetching it takes seconds, whereas Pulumi's own plugin has it compiled in.
 * It is kept with the tools, or in the temporary folder where those are read-only.
 */
export class SchemaCache {
  readonly #folder: () => Promise<string>;

  constructor(binary: string, terraform: Pick<Terraform, "schemas">) {
    this.#folder = once(async () => {
      const folder = await folderFor(binary);
      if (!existsSync(folder)) store(folder, await terraform.schemas());
      return folder;
    });
  }

  async block(section: Section, type: string): Promise<Block | undefined> {
    const file = join(await this.#folder(), fileName(section, type));
    return existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as Block) : undefined;
  }
}

const fileName = (section: Section, type: string): string => `${section}.${encodeURIComponent(type)}.json`;

async function folderFor(binary: string): Promise<string> {
  const { size, mtimeMs } = statSync(binary);
  const key = createHash("sha256")
    .update(`${FORMAT} ${basename(binary)} ${size} ${mtimeMs}`)
    .digest("hex");
  const name = `landfall-provider-schema-${key.slice(0, 12)}`;
  // Not under plugins/: OpenTofu takes a checksum of the binary's folder.
  const tools = binary.slice(0, binary.lastIndexOf("/plugins/"));
  if (existsSync(join(tools, name))) return join(tools, name);
  return access(tools, constants.W_OK).then(
    () => join(tools, name),
    () => join(tmpdir(), name),
  );
}

function store(folder: string, schemas: Schemas): void {
  const draft = join(dirname(folder), `.${randomUUID()}`);
  const write = (section: Section, blocks: Schemas["resources"]): void => {
    for (const [type, { block }] of Object.entries(blocks)) {
      writeFileSync(join(draft, fileName(section, type)), JSON.stringify(block));
    }
  };
  mkdirSync(draft);
  try {
    write("provider", { aws: schemas.provider });
    write("resource", schemas.resources);
    write("data", schemas.dataSources);
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another process that started at the same time may have finished first.
    if (!existsSync(folder)) throw error;
  }
}
