import { isTfObject, type TfObject, type TfValue } from "../terraform/protocol.ts";
import { same } from "./diff.ts";
import type { ObjectShape, Shape } from "./shape.ts";

/** What Terraform proposes to a provider: the configuration, with the prior value of each computed attribute left out. */
export function propose({ fields }: ObjectShape, prior: TfObject | undefined, config: TfObject): TfObject {
  return Object.fromEntries(
    fields.map(({ name, shape, block, computed }) => {
      const before = prior?.[name] ?? null;
      const wanted = config[name] ?? null;
      if (block) return [name, proposeBlock(shape, before, wanted)];
      return [name, computed && wanted === null ? before : wanted];
    }),
  );
}

function proposeBlock(shape: Shape, prior: TfValue | undefined, config: TfValue): TfValue {
  if (shape.kind === "object") {
    return isTfObject(config) ? propose(shape, isTfObject(prior) ? prior : undefined, config) : config;
  }
  if (!("item" in shape) || !Array.isArray(config) || !Array.isArray(prior)) return config;
  if (shape.kind === "list") return config.map((item, index) => proposeBlock(shape.item, prior[index], item));

  // An item of a set continues the prior item that differs from it in computed attributes only.
  const unclaimed = [...prior];
  return config.map((item) => {
    const index = unclaimed.findIndex((old) => same(shape.item, old, proposeBlock(shape.item, old, item)));
    return index < 0 ? item : proposeBlock(shape.item, unclaimed.splice(index, 1)[0], item);
  });
}
