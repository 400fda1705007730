// Builds everything. Name steps to run only those: node scripts/build.js schemas core bundles analyzer types
import { buildAnalyzer } from "./build/analyzer.js";
import { buildBundles } from "./build/bundles.js";
import { buildCore } from "./build/core.js";
import { buildLicences } from "./build/licences.js";
import { buildSchemas } from "./build/schemas.js";
import { buildTypes } from "./build/types.js";

process.chdir(`${import.meta.dirname}/..`);
const steps = {
  schemas: buildSchemas,
  core: buildCore,
  bundles: buildBundles,
  analyzer: buildAnalyzer,
  licences: buildLicences,
  types: buildTypes,
};
const wanted = process.argv.slice(2);
for (const [name, step] of Object.entries(steps)) {
  if (wanted.length === 0 || wanted.includes(name)) await step();
}
