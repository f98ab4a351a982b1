import type { Code } from "../../shared/contract/codes.ts";
import { LandfallError } from "../../shared/errors.ts";
import type { SpecError } from "../../shared/spec/spec.ts";

/** A refusal that points at places in the spec. */
export class SpecErrors extends LandfallError {
  readonly errors: SpecError[];

  constructor(code: Code, errors: SpecError[]) {
    const [first] = errors;
    const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : "";
    super(code, `Line ${first?.line}, column ${first?.column}: ${first?.message}${more}`);
    this.errors = errors;
  }
}
