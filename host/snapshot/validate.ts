import { InputError } from "./errors.js";
import { enforceJsonLimits } from "./json-limits.js";

interface SchemaError {
  instancePath: string;
  message?: string;
  params: { additionalProperty?: string; allowedValues?: unknown[] };
}

export interface Validator {
  (value: unknown): boolean;
  errors?: SchemaError[] | null;
}

/** Throws the first way in which `value` breaks its schema. */
export function assertValid<T>(validator: Validator, value: unknown, what: string): asserts value is T {
  if (validator(value)) return;
  const [{ instancePath, message, params }] = validator.errors as SchemaError[];
  const cause = params.additionalProperty
    ? `has the unknown key "${params.additionalProperty}"`
    : `${message}${params.allowedValues ? `: ${params.allowedValues.join(", ")}` : ""}`;
  throw new InputError(`not a valid ${what}: ${instancePath || "the top level"} ${cause}`);
}

export function parseJson(text: string): unknown {
  if (!/\S/.test(text)) throw new InputError("the file is empty");
  enforceJsonLimits(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`not valid JSON, so cut off or damaged (${(error as Error).message})`);
  }
}
