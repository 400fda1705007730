import { worstFirst } from "../../model/severity.js";
import type { FleetReport } from "../../snapshot/generated/fleet.js";
import type { NetworkFinding } from "../../snapshot/generated/network.js";
import type { NetworkJudgement } from "../network/judge.js";
import { reportNetwork } from "../network/report.js";
import { NETWORK_RULES } from "../rules/index.js";

/** The fleet's report with the network's. A port that a node's own rules have found at fault is not told twice. */
export function withNetwork(report: FleetReport, judgement: NetworkJudgement): FleetReport {
  const network = reportNetwork(judgement);
  const isTold = (finding: NetworkFinding): boolean => {
    const { sameAs = [] } = NETWORK_RULES.find(({ name }) => name === finding.rule) ?? {};
    const told = report.findings
      .filter((own) => sameAs.includes(own.rule) && worstFirst(own, finding) <= 0)
      .flatMap(({ cases }) => cases);
    return finding.cases.every(
      ({ host, parts }) =>
        parts.length > 0 &&
        parts.every(({ address }) =>
          told.some((own) => own.host === host && own.parts.some((part) => address && part.address === address)),
        ),
    );
  };
  return {
    ...report,
    findings: [...report.findings, ...network.findings.filter((finding) => !isTold(finding))].sort(worstFirst),
    notChecked: [...report.notChecked, ...network.notChecked.map((gap) => ({ ...gap, nodes: report.nodes }))],
    waived: [
      ...report.waived,
      ...network.waived.map(({ finding: { rule, hosts }, reason }) => ({ rule, reason, hosts })),
    ],
    notices: [...report.notices, ...network.notices],
    network,
  };
}
