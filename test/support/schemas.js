import { ok } from "node:assert";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { ROOT } from "./needs.js";

const SCHEMAS = join(ROOT, "schemas");
const schemas = readdirSync(SCHEMAS).map((file) => JSON.parse(readFileSync(join(SCHEMAS, file), "utf8")));
const ajv = new Ajv({ schemas, strict: false, strictNumbers: true });

/** Returns the report, if it follows `schemas/NAME.schema.json`. */
export function valid(name, report) {
  ok(ajv.validate(`${name}.schema.json`, report), `not a valid ${name} report: ${ajv.errorsText()}`);
  return report;
}
