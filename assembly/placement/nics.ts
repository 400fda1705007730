import { NONE, Node, UNKNOWN } from "../layout";
import { Candidate, Nic, NicUse } from "../layout-placement";
import { Machine } from "../machine";
import { countSwitches } from "../pair";
import { filled, sortedByKey, Table } from "../table";
import { addUsers, classRank, route, share } from "./routes";

/** A NIC that the machine's fastest outruns by more than this is there to manage it. */
const MANAGEMENT_RATIO = 4;

function linkBandwidth(machine: Machine, node: i32): i32 {
  const owner = machine.get(Node.LinkOwner, node);
  return owner == NONE ? UNKNOWN : machine.get(Node.LoadedBandwidth, owner);
}

/** Fills `Nic.Use`. Ports that are down still set the standard, so a dead rail is not replaced by the onboard NIC. */
export function sortOutNics(machine: Machine, nics: Table): void {
  let hasRdma = false;
  let fastestCable = 0;
  let fastestLink = 0;
  for (let row = 0; row < nics.rows; row++) {
    if (nics.get(Nic.Management, row) == 1) continue;
    hasRdma = hasRdma || nics.get(Nic.Rdma, row) == 1;
    fastestCable = max(fastestCable, nics.get(Nic.Megabytes, row));
    fastestLink = max(fastestLink, linkBandwidth(machine, nics.get(Nic.Node, row)));
  }
  for (let row = 0; row < nics.rows; row++) {
    const cable = nics.get(Nic.Megabytes, row);
    const link = linkBandwidth(machine, nics.get(Nic.Node, row));
    const isSlow =
      (cable > 0 && cable < fastestCable / MANAGEMENT_RATIO) || (link > 0 && link < fastestLink / MANAGEMENT_RATIO);
    const manages = nics.get(Nic.Management, row) == 1 || isSlow || (hasRdma && nics.get(Nic.Rdma, row) == 0);
    nics.set(Nic.Use, row, nics.get(Nic.Up, row) == 0 ? NicUse.Down : manages ? NicUse.Management : NicUse.Usable);
  }
}

/** The NIC's own function, or its DMA function if that is nearer. */
function nearestFunction(machine: Machine, nics: Table, row: i32, device: i32): i32 {
  const own = nics.get(Nic.Node, row);
  const twin = nics.get(Nic.Twin, row);
  return twin != NONE && classRank(machine, device, twin) > classRank(machine, device, own) ? twin : own;
}

/** NONE for a port that may not be used. */
function nearness(machine: Machine, nics: Table, row: i32, device: i32): i32 {
  if (nics.get(Nic.Use, row) != NicUse.Usable) return NONE;
  return classRank(machine, device, nearestFunction(machine, nics, row, device));
}

/** The class rank of a device's nearest usable NIC, or NONE. */
export function bestNearness(machine: Machine, nics: Table, device: i32): i32 {
  let best = NONE;
  for (let row = 0; row < nics.rows; row++) best = max(best, nearness(machine, nics, row, device));
  return best;
}

function nearestRows(machine: Machine, nics: Table, device: i32): i32[] {
  const best = bestNearness(machine, nics, device);
  const rows: i32[] = [];
  for (let row = 0; row < nics.rows && best != NONE; row++)
    if (nearness(machine, nics, row, device) == best) rows.push(row);
  return rows;
}

/**
 * Gives each device, or each chosen one, a NIC of the nearest class: the one that leaves it most bandwidth once
 * shared ports and uplinks are divided, then the least used, then the one that it had. Those with least choice go first.
 */
export function assignNics(machine: Machine, candidates: Table, nics: Table, chosenOnly: bool): void {
  const choices: i32[][] = [];
  const sizes = new StaticArray<i64>(candidates.rows);
  for (let row = 0; row < candidates.rows; row++) {
    const takesPart = !chosenOnly || candidates.get(Candidate.Chosen, row) == 1;
    choices.push(takesPart ? nearestRows(machine, nics, candidates.get(Candidate.Node, row)) : []);
    sizes[row] = choices[row].length;
  }
  const order = sortedByKey(sizes);
  const linkUsers = filled(machine.count, 0);
  const portUsers = filled(nics.rows, 0);
  for (let turn = 0; turn < order.length; turn++) {
    const row = order[turn];
    const device = candidates.get(Candidate.Node, row);
    let best = NONE;
    let bestKey = i64.MIN_VALUE;
    for (let at = 0; at < choices[row].length; at++) {
      const nic = choices[row][at];
      const via = nearestFunction(machine, nics, nic, device);
      const overPcie = share(machine, route(machine, device, via), linkUsers, 1);
      const overCable = max(0, nics.get(Nic.Megabytes, nic)) / (portUsers[nic] + 1);
      const megabytes = min(overPcie, overCable) > 0 ? min(overPcie, overCable) : max(overPcie, overCable);
      const isKnownUp = i32(nics.get(Nic.Up, nic) == 1);
      const hadIt = i32(candidates.get(Candidate.Nic, row) == nic);
      const key =
        ((<i64>megabytes) << 24) -
        (portUsers[nic] << 12) +
        (isKnownUp << 10) -
        (countSwitches(machine, device, via) << 1) +
        hadIt;
      if (key <= bestKey) continue;
      best = nic;
      bestKey = key;
    }
    candidates.set(Candidate.Nic, row, best);
    if (best == NONE) continue;
    candidates.set(Candidate.NicVia, row, nearestFunction(machine, nics, best, device));
    addUsers(route(machine, device, candidates.get(Candidate.NicVia, row)), linkUsers, 1);
    portUsers[best]++;
  }
}
