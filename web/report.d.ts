// The parts of docs/report.schema.json that the page reads, as cli/html/data.h cuts it.

/** The scopes of all threads, or of one side. */
export interface Scopes {
  scopes: Scope[];
  flat: FlatName[];
  /** Only on the page: the paths that it has no room for, under each of its scopes. */
  left_out: [parent: number | null, paths: number, ns: number][];
}

export interface Report extends Scopes {
  schema: number;
  usage: Usage;
  processes: Process[];
  ranks: Rank[];
  process_tree: {
    samples: number;
    pss_samples: number;
    processes_seen: number;
  } | null;
  warnings: Warning[];
  phases: Phase[];
  open_stacks: OpenStack[];
  workers?: { threads: number; main_threads: number };
  /** Only on the page, in place of `main_scopes` and the like. */
  sides?: { main: Scopes; workers: Scopes };
  series: Series[];
  facts: Fact[];
  timeline: {
    lost_events: number;
    lost_until_ns: number;
  } | null;
  gpus: Gpu[];
  kernels: { name: string }[];
  copies: { name: string }[];
  barriers: Barrier[];
  predictions: Predictions[];
  operators: { candidate: string; base: string | null }[];
  benchmarks: Benchmark[];
  comparison: Comparison | null;
}

export interface Usage {
  repeats?: unknown[];
  started_unix_ns: number | null;
  wall_ns: number | null;
  cpu_cores: number | null;
  peak_rss_bytes: number | null;
  peak_pss_bytes: number | null;
  wall_lower_bound?: boolean;
  cpu_lower_bound?: boolean;
  pss_estimated?: boolean;
  user_ns: number | null;
  system_ns: number | null;
  throttled_ns: number | null;
  voluntary_switches: number | null;
  involuntary_switches: number | null;
  minor_faults: number | null;
  major_faults: number | null;
  read_bytes: number | null;
  written_bytes: number | null;
  unknown?: Record<string, string>;
}

export interface Process {
  pid: number;
  processes?: number;
  rank: number | null;
  command: string;
  host: string;
  clock: string | null;
  clock_offset_ns?: number | null;
  /** Null if it is known only from a trace. */
  state: "running" | "exited" | "killed" | "vanished" | "ended" | null;
  exit_status: number | null;
  signal: number | null;
  oom_killed: "yes" | "probably" | "no" | null;
  threads: number;
  recording_bytes: number | null;
  wall_ns: number | null;
  cpu_ns: number | null;
  peak_rss_bytes: number | null;
  scopes_ns: number;
  costliest: string | null;
  costliest_self_ns: number;
  wall_lower_bound?: boolean;
  cpu_lower_bound?: boolean;
  peak_rss_lower_bound?: boolean;
  unknown?: Record<string, string>;
}

export interface Rank {
  rank: number;
  host: string;
  processes: number;
  scopes_ns: number;
}

export interface OverRanks {
  ranks: number;
  min_ns: number;
  mean_ns: number;
  max_ns: number;
  slowest_rank: number | null;
  each_ns?: number[];
}

export interface Calls {
  name: string;
  count: number;
  open: number;
  open_ns: number | null;
  total_ns: number | null;
  self_ns: number | null;
  min_ns: number | null;
  p50_ns: number | null;
  p90_ns: number | null;
  p99_ns: number | null;
  max_ns: number | null;
  estimated: boolean;
  self_estimated: boolean;
  /** Of a GPU trace: what it launched, with the scopes under it and without. */
  device_ns?: number;
  device_self_ns?: number;
  unknown?: Record<string, string>;
}

export interface Scope extends Calls {
  path: string[] | null;
  parent: number | null;
  over_ranks?: OverRanks;
  histogram: number[][] | null;
  step: string | null;
  threads: number;
  stretched_ns: number | null;
  shared_ns: number | null;
}

export interface FlatName extends Calls {
  candidate: string | null;
}

export interface OpenStack {
  path: string[] | null;
  scope: number | null;
  process: number;
  thread_id: number;
  thread_name: string | null;
  elapsed_ns: number | null;
  unknown?: Record<string, string>;
}

export interface Phase {
  name: string;
  candidate: string | null;
  runs: number;
  failed: boolean;
  total_ns: number | null;
  first_ns: number | null;
  min_ns: number | null;
  mean_ns: number | null;
  geomean_ns: number | null;
  p50_ns: number | null;
  p90_ns: number | null;
  p99_ns: number | null;
  max_ns: number | null;
  cpu_cores: number | null;
  start_rss_bytes: number | null;
  end_rss_bytes: number | null;
  peak_rss_bytes: number | null;
  peak_rss_method: "exact" | "sampled" | "unknown";
  rss_growth_bytes: number | null;
  start_hwm_bytes: number | null;
  end_hwm_bytes: number | null;
  hwm_growth_bytes: number | null;
  start_pss_bytes: number | null;
  end_pss_bytes: number | null;
  peak_pss_bytes: number | null;
  pss_estimated?: boolean;
  pss_growth_bytes: number | null;
  start_gpu_bytes: number | null;
  end_gpu_bytes: number | null;
  peak_gpu_bytes: number | null;
  gpu_growth_bytes: number | null;
  run_stride?: number;
  run_ns: number[];
  unknown?: Record<string, string>;
}

export interface Benchmark {
  name: string | null;
  kind: "callbacks" | "commands" | "models";
  stop:
    | "runs"
    | "precision"
    | "budget"
    | "max_runs"
    | "failed"
    | "interrupted"
    | "running"
    | "killed";
  blocks: number;
  started_unix_ns: number | null;
  elapsed_ns: number | null;
  fixed_runs: number | null;
  fixed_warmup: number | null;
  min_runs: number;
  max_runs: number;
  budget_ns: number | null;
  precision: number | null;
  tolerance: number | null;
  seed: number;
  host: string;
  cpus: number | null;
  quota_cores: number | null;
  load: number | null;
  other_cores: number | null;
  stolen_cores: number | null;
  throttled_share: number | null;
  candidates: Candidate[];
  unknown?: Record<string, string>;
}

export interface Candidate {
  name: string;
  label: string;
  failed_runs: number | null;
  runs: number;
  warmup_runs: number;
  calls_per_run: number;
  min_ns: number | null;
  mean_ns: number | null;
  p50_ns: number | null;
  p50_low_ns: number | null;
  p50_high_ns: number | null;
  p90_ns: number | null;
  p99_ns: number | null;
  max_ns: number | null;
  cpu_ns: number | null;
  cpu_cores: number | null;
  peak_rss_bytes: number | null;
  items: number | null;
  items_per_second: number | null;
  comparison: Comparison | null;
  run_stride?: number;
  run_ns: number[];
  run_cpu_ns: (number | null)[];
  run_peak_rss_bytes: (number | null)[];
  run_exit_status?: (number | null)[];
  run_blocks: number[];
  tokens?: Tokens;
  unknown?: Record<string, string>;
}

export interface Tokens {
  next_p50_ns: number | null;
  next_p99_ns: number | null;
  measures: Record<
    | "load"
    | "peak_rss"
    | "first_token"
    | "next_p50"
    | "next_p99"
    | "per_prompt_token"
    | "per_new_token",
    Measure
  >;
  histogram: number[][];
}

export interface Measure {
  value: number | null;
  low: number | null;
  high: number | null;
  comparison: { verdict: string; ratio: number | null } | null;
}

export interface Predictions {
  candidate: string;
  top1_agreement: number | null;
}

export interface Comparison {
  benchmark: string | null;
  candidate: string;
  base: string;
  verdict: "slower" | "faster" | "same" | "inconclusive";
  ratio: number | null;
  low: number | null;
  high: number | null;
  confidence: number;
  tolerance: number | null;
  rounds: number;
  runs_needed: number | null;
  peak_rss_change_bytes: number | null;
  peak_rss_ratio: number | null;
  unknown?: Record<string, string>;
}

export interface Barrier {
  set: string;
  name: string;
  pid: number | null;
  kind: "arrivals" | "durations";
  size: number;
  rounds: number;
  verdict: "straggler" | "chance" | "too_small" | "too_few_rounds";
  straggler: number | null;
  late_participants: number;
  total_ns: number | null;
  gap_first_ns: number | null;
  gap_second_ns: number | null;
  gap_middle_ns: number | null;
  gap_second_to_last_ns: number | null;
  mean_spread_ns: number | null;
  min_spread_ns: number | null;
  max_spread_ns: number | null;
  open_rounds: number;
  incomplete_rounds: number;
  late_reports: number;
  repeated_reports: number;
  bad_reports: number;
  of_ranks: boolean;
  awaited: number[];
  participants: Participant[];
  unknown?: Record<string, string>;
}

export interface Participant {
  id: number;
  times_last: number;
  waiting_caused_ns: number | null;
  share: number | null;
  unknown?: Record<string, string>;
}

export interface Gpu {
  /** Of a traced one, longest first. */
  idle_gaps?: { start_ns: number; length_ns: number }[];
  uuid: string | null;
  name: string | null;
  host: string;
  index: number;
  mig_index: number | null;
  watched_ns: number | null;
  total_memory_bytes: number | null;
  reserved_memory_bytes: number | null;
  peak_memory_bytes: number | null;
  mean_memory_bytes: number | null;
  peak_process_memory_bytes: number | null;
  peak_utilization: number | null;
  mean_utilization: number | null;
  peak_memory_utilization: number | null;
  mean_memory_utilization: number | null;
  peak_power_watts: number | null;
  mean_power_watts: number | null;
  energy_joules: number | null;
  unknown?: Record<string, string>;
}

export interface Series {
  name: string;
  unit: "bytes" | "cores" | "fraction" | "watts";
  process: number | null;
  gpu_uuid?: string;
  sampler: "monitor" | "launcher";
  estimated?: boolean;
  samples: number;
  mean: number;
  peak: number;
  points: number[][];
}

export interface Fact {
  key: string;
  value: string;
  candidate?: string;
}

export interface Warning {
  code: string;
  message: string;
}
