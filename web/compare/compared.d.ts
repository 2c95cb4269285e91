// docs/compare.schema.json as a page has it: no paths or histograms, and long lists of runs thinned.

export type Verdict = "slower" | "faster" | "same" | "inconclusive";

export interface Compared {
  comparison: { name: string | null; candidate: string | null; tolerance: number };
  gate: { fail_above: number | null };
  base: { path: string };
  new: { path: string };
  program: Row[];
  phases: Row[];
  memory: Row[];
  scopes: Row[];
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
  verdict?: Verdict;
  ratio?: number | null;
  low?: number | null;
  high?: number | null;
  fails?: boolean;
  phase?: string | null;
  parent?: number | null;
  base: Figures | null;
  new: Figures | null;
  unknown?: Record<string, string>;
}
