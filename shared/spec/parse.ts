import {
  type Alias,
  Composer,
  CST,
  type Document,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  type ParsedNode,
  Parser,
  type Scalar,
  type YAMLMap,
} from "yaml";
import type { Path } from "./kind-schema.ts";
import { MAX_DEPTH, MAX_ERRORS, MAX_TEXT, MAX_VALUES } from "./limits.ts";
import { COMMENT_ADVICE, type ProblemAt, syntaxProblems } from "./syntax-problems.ts";
import type { MapNode, Node, ScalarNode } from "./tree.ts";
import { quoted } from "./wording.ts";

/** Ends the reading at once. */
class Refusal extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}

const TOO_DEEP = `The spec is nested more than ${MAX_DEPTH} levels deep.`;
const TOO_MANY = `The spec has more than ${MAX_VALUES} values, counting what its aliases stand for.`;
const CORE_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)$/;
/** A value needs at most two of one of these (itself and its key), and at most one of any other type of token. */
const TEXT_TOKENS = new Set([null, "single-quoted-scalar", "double-quoted-scalar", "scalar", "tag"]);
const FILLER_TOKENS = new Set<string | null>(["space", "newline", "comment"]);

/** Feeds the parser by hand, so that a file past the limits is refused before it is built. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  const counts = new Map<string | null, number>();
  let errors = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error" && ++errors > MAX_ERRORS) return;
    }
    const type = CST.tokenType(lexeme);
    const count = FILLER_TOKENS.has(type) ? 0 : (counts.get(type) ?? 0) + 1;
    counts.set(type, count);
    if (count > (TEXT_TOKENS.has(type) ? 2 : 1) * MAX_VALUES) throw new Refusal(parser.offset, TOO_MANY);
    if (parser.stack.length > MAX_DEPTH + 3) throw new Refusal(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

type ErrorHandler = (source: unknown, code: string, message: string, isWarning?: boolean) => void;

function newComposer(): Composer {
  // The library's own check for duplicate keys takes quadratic time.
  const composer = new Composer({ schema: "core", merge: false, uniqueKeys: false, resolveKnownTags: false });
  // It makes an Error for every mistake, which for a megabyte of them takes many seconds, and has no option to stop.
  const internals = composer as unknown as { onError: ErrorHandler };
  const { onError } = internals;
  let errors = 0;
  internals.onError = (source, code, message, isWarning) => {
    if (!isWarning && errors++ < MAX_ERRORS) onError(source, code, message);
  };
  return composer;
}

const isBlank = (node: unknown): boolean => node === null || (isScalar(node) && !node.source && node.value === null);

function onlyDocument(text: string): Document.Parsed {
  let found: Document.Parsed | undefined;
  for (const document of newComposer().compose(tokensOf(text), true)) {
    if (isBlank(document.contents) && document.errors.length === 0) continue;
    if (found?.errors.length) break;
    if (found)
      throw new Refusal(
        document.range[0],
        "The file holds several YAML documents, and a spec is one. Give each its own file.",
      );
    found = document;
  }
  if (!found)
    throw new Refusal(0, 'The file is empty. A spec begins with "version: 1"; "state: absent" destroys a stack.');
  return found;
}

interface Anchored {
  node: Node;
  values: number;
  characters: number;
  height: number;
}

/** Turns the library's nodes into a tree. Aliases share their anchor's node, and are charged for its whole size. */
class Expander {
  readonly problems: ProblemAt[] = [];
  readonly #anchors = new Map<string, Anchored | "open">();
  #values = 0;
  #characters = 0;
  #deepest = 0;

  expand(source: ParsedNode, path: Path): Node {
    if (isAlias(source)) return this.#alias(source, path);
    const { anchor } = source;
    if (!anchor) return this.#build(source, path);
    const [values, characters, deepest] = [this.#values, this.#characters, this.#deepest];
    this.#anchors.set(anchor, "open");
    this.#deepest = path.length;
    const node = this.#build(source, path);
    const size = { values: this.#values - values, characters: this.#characters - characters };
    this.#anchors.set(anchor, { node, ...size, height: this.#deepest - path.length });
    this.#deepest = Math.max(deepest, this.#deepest);
    return node;
  }

  #charge(offset: number, values: number, characters: number, depth: number): void {
    this.#values += values;
    this.#characters += characters;
    this.#deepest = Math.max(this.#deepest, depth);
    if (this.#values > MAX_VALUES) throw new Refusal(offset, TOO_MANY);
    if (this.#characters > MAX_TEXT)
      throw new Refusal(offset, `Aliases expand the spec to more than ${MAX_TEXT} characters.`);
    if (depth > MAX_DEPTH) throw new Refusal(offset, TOO_DEEP);
  }

  #alias(alias: Alias.Parsed, path: Path): Node {
    const [offset] = alias.range;
    const target = this.#anchors.get(alias.source);
    if (target === "open") throw new Refusal(offset, "This alias stands inside the value that it names.");
    if (!target)
      throw new Refusal(offset, "No anchor above has this alias's name. Put text that begins with * in quotes.");
    this.#charge(offset, target.values, target.characters, path.length + target.height);
    return { ...target.node, offset };
  }

  #build(source: Exclude<ParsedNode, Alias.Parsed>, path: Path): Node {
    const [offset] = source.range;
    this.#charge(offset, 1, isScalar(source) ? source.source.length : 0, path.length);
    if (source.tag && !CORE_TAG.test(source.tag)) {
      const message =
        "YAML tags such as !Ref are not supported. Write ${name.attribute}, or put text that begins with ! in quotes.";
      this.problems.push({ offset, path, message });
    }
    if (isScalar(source)) return this.#scalar(source, path);
    if (isMap(source)) return this.#map(source, path);
    return { type: "list", offset, items: source.items.map((item, index) => this.expand(item, [...path, index])) };
  }

  #scalar(scalar: Scalar.Parsed, path: Path): ScalarNode {
    const { source: text, range, type } = scalar;
    const flag = (message: string): unknown => this.problems.push({ offset: range[0], path, message });
    if (type === "PLAIN" && /^[“„‘].*[”“’]$/s.test(text)) flag('These are typographic quotes. Use straight ones: ".');
    if (type === "PLAIN" && /^[\s\p{Cf}]|\s$/u.test(text)) {
      flag("This begins or ends with an invisible character, such as a no-break space. Remove it, or use quotes.");
    }
    return {
      type: "scalar",
      offset: range[0],
      text,
      value: isBlank(scalar) ? undefined : (scalar.value as ScalarNode["value"]),
    };
  }

  #map(map: YAMLMap.Parsed, path: Path): MapNode {
    const entries: MapNode["entries"] = new Map();
    const written = new Set<string>();
    for (const pair of map.items) {
      const key = isScalar(pair.key) && !pair.key.anchor ? this.#scalar(pair.key, path) : this.expand(pair.key, path);
      const { offset } = key;
      if (key.type !== "scalar")
        throw new Refusal(offset, "A key must be text. Put text that begins with { or [ in quotes.");
      const isPlain = isScalar(pair.key) && pair.key.type === "PLAIN";
      // To YAML, such a comment is the start of the next key.
      if (isPlain && /^\/[/*].*\s/s.test(key.text.slice(0, 1000))) throw new Refusal(offset, COMMENT_ADVICE);
      const merges = isPlain && key.text === "<<";
      const here = [...path, key.text];
      this.#charge(offset, pair.value ? 0 : 1, key.text.length, path.length);
      const blank: Node = { type: "scalar", offset, text: "", value: undefined };
      const node = pair.value ? this.expand(pair.value, here) : blank;
      if (written.has(key.text)) {
        const advice = merges ? "Merge several maps with <<: [*a, *b]." : "Keep one.";
        this.problems.push({ offset, path: here, message: `Duplicate key ${quoted(key.text)}. ${advice}` });
      } else if (merges) this.#merge(entries, node, here);
      else entries.set(key.text, { offset, node });
      written.add(key.text);
    }
    return { type: "map", offset: map.range[0], entries };
  }

  #merge(entries: MapNode["entries"], from: Node, path: Path): void {
    for (const source of from.type === "list" ? from.items : [from]) {
      if (source.type === "map") {
        for (const [key, entry] of source.entries) if (!entries.has(key)) entries.set(key, entry);
      } else this.problems.push({ offset: source.offset, path, message: "<< merges a map, or a list of maps." });
    }
  }
}

/** Reads YAML, and so JSON too. There is no tree where the text is too broken to say more about it. */
export function parse(text: string): { tree?: Node; problems: ProblemAt[] } {
  try {
    const { contents, errors } = onlyDocument(text);
    if (errors.length > 0 || !contents) return { problems: syntaxProblems(errors, text) };
    const expander = new Expander();
    return { tree: expander.expand(contents, []), problems: expander.problems };
  } catch (error) {
    if (error instanceof Refusal) return { problems: [{ offset: error.offset, path: [], message: error.message }] };
    throw error;
  }
}
