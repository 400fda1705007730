import { CLIQUE_TYPES } from "../../model/fabric.js";

export interface Clique {
  type: number;
  id: number;
}

/** The id for each type. NVIDIA gives one clique per type; where it gives more, or a new type, a notice says so. */
export function cliquesByType(cliques: Clique[], gpu: string, notices: string[]): (number | null)[] {
  for (const { type, id } of cliques) {
    if (type >= CLIQUE_TYPES.length)
      notices.push(`${gpu} is in clique ${id} of type ${type}, which this release does not know`);
  }
  return Array.from({ length: CLIQUE_TYPES.length }, (_, type) => {
    const ids = [...new Set(cliques.filter((clique) => clique.type === type).map(({ id }) => id))];
    if (ids.length > 1)
      notices.push(`${gpu} is in several cliques of type ${type} (${ids.join(", ")}), so none is used`);
    return ids.length === 1 ? ids[0] : null;
  });
}
