// Apart from their writers, so that a command can offer these without setting them up.
export const GATE_FORMATS = ["junit", "markdown", "github", "prometheus", "csv", "reason"] as const;
export type GateFormat = (typeof GATE_FORMATS)[number];
