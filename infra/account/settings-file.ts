import { isUtf8 } from "node:buffer";
import { isPlainObject } from "es-toolkit";
import { isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { syntaxProblems } from "../../shared/spec/syntax-problems.ts";
import { InstallError } from "../errors.ts";
import { type InstallSettings, installSettings } from "../settings.ts";

/** Reads install settings from YAML or JSON. `region` stands in where the file names none. */
export function readSettingsFile(file: string, bytes: Uint8Array, region: string | undefined): InstallSettings {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new InstallError(`${file} is not UTF-8. Save it as UTF-8.`);
  const lineCounter = new LineCounter();
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}:${lineCounter.linePos(offset).col}`;
  const second = document.errors.find(({ code }) => code === "MULTIPLE_DOCS");
  if (second) throw new InstallError(`${at(second.pos[0])}: The file holds several YAML documents. Keep one.`);
  const [syntax] = syntaxProblems(document.errors, text);
  if (syntax) throw new InstallError(`${at(syntax.offset)}: ${syntax.message}`);

  visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return;
      throw new InstallError(
        `${at(alias.range?.[0])}: No anchor has this name. Put text that begins with * in quotes.`,
      );
    },
    // To YAML an account id or a name of digits is a number, which would lose its leading zeros.
    Pair(_, { key, value }) {
      const isText = isScalar(key) && (key.value === "account" || key.value === "name");
      if (isText && isScalar(value) && typeof value.value === "number") value.value = value.source;
    },
  });
  const data: unknown = document.toJS() ?? {};
  const result = installSettings.safeParse(isPlainObject(data) ? { region, ...data } : data);
  if (result.success) return result.data;

  const offsetOf = (path: PropertyKey[]): number | undefined => {
    const node = document.getIn(path, true);
    return isNode(node) ? node.range?.[0] : path.length > 0 ? offsetOf(path.slice(0, -1)) : undefined;
  };
  const lines = result.error.issues.map((issue) => {
    const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return `${at(offsetOf(path))}: ${issue.message}${path.length > 0 ? ` (${path.join(".")})` : ""}`;
  });
  throw new InstallError(lines.join("\n"));
}
