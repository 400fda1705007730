// What the verdicts on a machine and on a network both say.

export const AS_IN_BASELINE = "the baseline has it too";

export const requiredButUnchecked = (reason: string): string => `Required, but not checked: ${reason}`;
