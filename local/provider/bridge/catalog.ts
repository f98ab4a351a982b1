import type { SchemaCache, Section } from "../terraform/schema-cache.ts";
import { TYPES } from "./exceptions.ts";
import { type ObjectShape, shapeOf } from "./shape.ts";

/** The Terraform resource or data source behind a Pulumi token. */
export interface Mapping {
  type: string;
  shape: ObjectShape;
}

/** `aws:ec2/vpc:Vpc` is `aws_ec2_vpc` or, since Terraform's oldest types name no service, `aws_vpc`. */
function candidates(token: string): string[] {
  if (token === "pulumi:providers:aws") return ["aws"];
  const member = token.split(":")[1] ?? "";
  const [module, name = ""] = member.split("/");
  const snake = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).replace(/^get_/, "");
  const exception = TYPES[member];
  return exception ? [exception] : [`aws_${module}_${snake}`, `aws_${snake}`];
}

export class Catalog {
  readonly #schemas: Pick<SchemaCache, "block">;
  readonly #known = new Map<string, Promise<Mapping>>();

  constructor(schemas: Pick<SchemaCache, "block">) {
    this.#schemas = schemas;
  }

  find(section: Section, token: string): Promise<Mapping> {
    const mapping = this.#known.get(token) ?? this.#load(section, token);
    this.#known.set(token, mapping);
    return mapping;
  }

  async #load(section: Section, token: string): Promise<Mapping> {
    for (const type of candidates(token)) {
      const block = await this.#schemas.block(section, type);
      if (block) return { type, shape: shapeOf(block, section === "data" ? `data.${type}` : type) };
    }
    throw new Error(`The local AWS provider knows no Terraform type for ${token}.`);
  }
}
