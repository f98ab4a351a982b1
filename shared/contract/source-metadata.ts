import querystring from "node:querystring";
import { pickBy } from "es-toolkit";
import { shorten } from "../text.ts";
import type { SpecSource } from "./record.ts";

/** How an upload says where its spec came from: in the object's metadata, which holds 2 KB of ASCII. */

const COMMIT = "landfall-source-commit";
const URL_KEY = "landfall-source-url";
const MESSAGE = "landfall-source-message";

/** Half of a commit or of an address would mislead, so one that does not fit is left out. */
function bounded({ commit = "", url = "", message = "" }: SpecSource): SpecSource {
  return pickBy(
    {
      commit: /^[!-~]{1,80}$/.test(commit) ? commit : "",
      url: /^https?:\/\/[!-~]{1,400}$/.test(url) ? url : "",
      message: shorten(message.toWellFormed(), 100),
    },
    Boolean,
  );
}

export function sourceToMetadata(source: SpecSource = {}): Record<string, string> {
  const { commit, url, message } = bounded(source);
  const metadata = { [COMMIT]: commit, [URL_KEY]: url, [MESSAGE]: message && encodeURIComponent(message) };
  return pickBy(metadata, Boolean) as Record<string, string>;
}

export function sourceFromMetadata(metadata: Record<string, string> = {}): SpecSource | undefined {
  // Unlike decodeURIComponent, this takes a lone percent sign as someone may type it.
  const message = querystring.unescape(metadata[MESSAGE] ?? "");
  const source = bounded({ commit: metadata[COMMIT], url: metadata[URL_KEY], message });
  return Object.keys(source).length > 0 ? source : undefined;
}
