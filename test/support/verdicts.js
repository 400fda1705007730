import { check, matrix } from "../../host/api/index.js";

/** What hopscope concludes about a machine, without the names and serial numbers in its wording. */
export function verdicts(snapshot) {
  const { devices, switches, pcie, link, wiringHidden } = matrix(snapshot, { devices: "all" });
  const places = devices.map(({ kind, address, slot, numa, cpus }) => [kind, address, slot, numa, cpus]);
  const { findings, notChecked } = check(snapshot);
  return {
    ...{ places, switches, pcie, link, wiringHidden },
    findings: findings.map(({ rule, severity, address }) => [rule, severity, address]),
    notChecked: notChecked.map(({ rule }) => rule),
  };
}
