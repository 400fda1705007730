import type { SourceModule } from "./module.js";

/** Every kind of evidence. Importable formats are tried in this order. */
export const SOURCE_MODULES: SourceModule[] = [];
