// docs/compare.schema.json as a page has it: no paths or histograms, and long lists of runs thinned.

export type Verdict = "slower" | "faster" | "same" | "inconclusive";

export interface Compared {
  comparison: { label?: string; tolerance: number };
  gate: { outcome: string | null };
  base: { path: string; candidate: string | null };
  new: { path: string; candidate: string | null };
  named: Row[];
  program: Row[];
  phases: Row[];
  gpus: Row[];
  kernels: Row[];
  memory: Row[];
  stats: Row[];
  counters: Row[];
  scopes: Row[];
  calls: Row[];
}

export interface Figures {
  value: number;
  count: number;
  repeats: number[];
  runs?: number[];
  run_stride?: number;
  estimated?: boolean;
}

/** A scope with under 1% of the time has no verdict, ratio or repeats. */
export interface Row {
  name: string;
  candidate: string | null;
  label?: string;
  verdict?: Verdict;
  ratio?: number | null;
  low?: number | null;
  high?: number | null;
  fails?: boolean;
  role?: "main" | "gated" | "ignored" | "shown";
  does_less?: boolean;
  better?: "higher" | "lower" | null;
  of_tokens?: boolean;
  of?: string;
  index?: number;
  parent?: number | null;
  base: Figures | null;
  new: Figures | null;
  unknown?: Record<string, string>;
}
