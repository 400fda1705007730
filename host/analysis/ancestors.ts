import type { MachineNode } from "../core/machine.js";

/** What is above a node, nearest first. */
export function ancestorsOf(node: MachineNode): MachineNode[] {
  const ancestors: MachineNode[] = [];
  for (let above = node.parent; above; above = above.parent) ancestors.push(above);
  return ancestors;
}

export const switchesAbove = (node: MachineNode): MachineNode[] => ancestorsOf(node).filter(({ isSwitch }) => isSwitch);
