import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, relative, sep } from "node:path";
import { parse } from "yaml";
import { packagePath } from "../../shared/paths.ts";
import { UsageError } from "../exit.ts";
import { oneLine, print } from "../output.ts";
import { extensionOf } from "../stack-name.ts";

export async function init(file: string): Promise<void> {
  if (existsSync(file)) throw new UsageError(`${file} exists already. Name another file.`);
  const starter = await readFile(packagePath("examples/hello.yaml"), "utf8");
  const schema = `./${relative(dirname(file), packagePath("schemas/spec.schema.json")).replaceAll(sep, "/")}`.replace(
    /^\.\/\.\./,
    "..",
  );
  const text =
    extensionOf(file) === ".json"
      ? `${JSON.stringify({ $schema: schema, ...parse(starter) }, null, 2)}\n`
      : starter.replace(/(?<=\$schema=).*/, () => oneLine(schema));
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text, { flag: "wx" });
  print(oneLine(`Wrote ${file}. Edit it, then run "landfall validate" and "landfall deploy" on it.`));
}
