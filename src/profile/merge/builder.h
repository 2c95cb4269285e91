/* A profile while its files are being read into it. Internal to src/profile and cli/saved. */
#ifndef LW_PROFILE_MERGE_BUILDER_H
#define LW_PROFILE_MERGE_BUILDER_H

#include "base/string_pool.h"
#include "format/command.h"
#include "profile/profile.h"
#include "profile/read/file.h"
#include "profile/read/mpi.h"

/* What is known of a process beyond the model. Parallel to `processes`. */
struct lw_process_notes {
    double ended_ns; /* On the wall clock. */
    double cpu_ns;
    double peak_rss, kernel_peak_rss;
    double whole_cpu_ns;                     /* With what it used before its first scope. */
    double sampled_cpu_ns, sampled_peak_rss; /* As a launcher last saw them. */
    bool has_usage;                   /* `cpu_ns` and the peaks cover its whole life so far. */
    bool is_launched;                 /* A launcher saw it end. */
    struct lw_command_totals command; /* Its whole tree so far. Zero without a launcher. */
    int64_t killed_wall_ns;           /* 0 unless a launcher saw it killed. */
    uint64_t launcher_file_id;
    const char *candidate;
    double recorded_from_ns, recorded_until_ns; /* A launcher may have watched it for longer. */
    uint64_t family_key;
    int64_t parent_pid;
    bool is_fork;
    bool lacks_founder; /* Its family's parent recorded nothing, so the run was longer. */
    double family_ended_ns, family_recorded_until_ns;
    double repeat_started_ns;
    uint64_t job_key;
    uint32_t job_size, job_launcher;
    uint32_t rank; /* An index into `ranks`, or LW_NO_INDEX. */
};

/* What a launcher last saw of a process. */
struct lw_sighting {
    uint64_t key;
    double born_ns, seen_ns, cpu_ns, peak_rss;
    uint32_t member; /* An index into the tree's members, or LW_NO_INDEX. */
    int exit_status, signal;
};

/* Parallel to `scopes` until they are put in order. */
struct lw_scope_notes {
    double inside_open_ns; /* How much of its open calls its children can account for. */
    uint64_t last_thread;
    size_t part_plus_one;         /* Its latest. */
    struct lw_distribution later; /* The calls of the file in hand, less the first ones. */
};

/* One process's share of a path. A large job has millions. */
struct lw_scope_part {
    uint32_t scope, process;
    uint64_t count;
    double self_ns;
    double total_ns;     /* With open calls. */
    double open_self_ns; /* This and the rest are for `struct lw_calls`. */
    uint32_t open, first_count, warm_count;
    float first_total_ns, first_self_ns, p99_ns;
};

enum lw_part_kind {
    LW_PART_SCOPE,
    LW_PART_PHASE,
    LW_PART_STAT,
    LW_PART_COUNTER
};

/* One process's share of a row. Scopes have them only once there are repeats to split them by. */
struct lw_part {
    enum lw_part_kind kind;
    uint32_t row, process;
    uint64_t count;
    size_t first_run, kept_runs;
    double self_ns, cpu_ns, peak_rss, peak_gpu;
    struct lw_calls calls;
    struct lw_distribution later; /* A stat's, until its file has been read. */
    double started_ns;            /* Of its repeat. */
};

/* Parallel to `stats`. */
struct lw_stat_notes {
    bool known; /* Some thread has it, and not as removed. The rest is the current thread's. */
    bool in_thread;
    uint32_t innermost_plus_one; /* Its use nearest around the one in hand. */
    struct lw_summary summary;
    uint64_t slow;
};

struct lw_builder {
    struct lapwing_profile *profile;
    bool out_of_memory;
    struct lw_process_notes *process_notes;
    struct lw_scope_notes *scope_notes;
    struct lw_stat_notes *stat_notes;
    struct lw_phase_totals *phase_totals; /* Parallel to `phases`. */
    struct lw_index processes, scopes, stats, counters, phases, facts, warnings;
    struct lw_sighting *sightings;
    size_t sighting_count;
    struct lw_gpu_watch *gpu_watches;
    size_t gpu_watch_count;
    struct lw_mpi_records mpi;
    const char *candidate; /* That of the file in hand, or null. */
    uint32_t process;      /* The same, or LW_NO_INDEX. */
    struct lw_phase_stretch
        warmup; /* A time in which that file was only warming up, if it has `runs`. */
    struct lw_part *parts;
    size_t part_count;
    struct lw_scope_part *scope_parts;
    size_t scope_part_count;
    bool skips_scope_stats, skips_flat_list, is_of_one_rank, is_of_folder;
    bool has_outer_launcher; /* Its rank is of another kind than those of the programs. */
    uint64_t thread_serial;
    double least_cpu_interval_ns; /* The longest of any file. */
    uint64_t incidents[LW_INCIDENT_KINDS];
    bool file_failed, has_damage, machine_was_busy;
    uint64_t missing_ends;
    const char *missing_end_name;
};

/* Gives a zeroed builder its empty profile. False when memory runs out. */
bool lw_builder_begin(struct lw_builder *builder);

/* When memory runs out, these note it in the builder and return "" or null.
 * Text loses its secrets, and still tells rows apart. A detail, such as a command or a message,
 * need not. A path is kept as it is, to be opened and never shown. */
const char *lw_builder_text(struct lw_builder *builder, const char *text, size_t limit);
const char *lw_builder_detail(struct lw_builder *builder, const char *text, size_t limit);
const char *lw_builder_path(struct lw_builder *builder, const char *path);
void *lw_builder_push(struct lw_builder *builder, void *array, size_t *count, size_t item_bytes);
#define LW_BUILDER_PUSH(builder, array, count) \
    lw_builder_push(builder, (void *)&(array), &(count), sizeof *(array))

/* The position of `key` in an array of `*count` items, or LW_NO_INDEX when memory runs out.
 * A new key adds a zeroed item to `array`, and to `parallel` unless that is null. */
struct lw_keyed_array {
    struct lw_index *index;
    size_t *count;
    void *array, *parallel;
    size_t item_bytes, parallel_item_bytes;
};
uint32_t lw_builder_place(struct lw_builder *builder, struct lw_keyed_array keyed, uint64_t key,
                          bool *is_new);

/* The same warning twice is kept once. */
void lw_builder_warn(struct lw_builder *builder, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void lw_builder_free(struct lw_builder *builder);

/* read_tally.c: a node's figures at one moment, with reset and fold taken into account. */
struct lw_tally lw_tally_snapshot(struct lw_file *file, lw_ref ref, const struct lw_node *node);
void lw_tally_read(struct lw_builder *builder, struct lw_file *file, const struct lw_tally *tally,
                   uint32_t kind, struct lw_summary *into);

/* Adds to both the open call of a scope, if another thread has ended it. */
void lw_tally_read_moved_call(struct lw_builder *builder, const struct lw_file *file,
                              const struct lw_node *node, struct lw_tally *tally,
                              struct lw_summary *into);

/* read_threads.c */
void lw_read_threads(struct lw_builder *builder, struct lw_file *file, uint32_t process);

/* read_records.c. `process` is LW_NO_INDEX for a launcher's file. */
void lw_read_records(struct lw_builder *builder, struct lw_file *file, uint32_t process);

/* phases.c */
void lw_read_phase(struct lw_builder *builder, struct lw_file *file,
                   const struct lw_phase_record *record, size_t name_limit);
void lw_finish_phases(struct lw_builder *builder);

/* read_trial.c. Returns false if the payload makes no sense. */
bool lw_read_trial(struct lw_builder *builder, struct lw_file *file, const void *payload,
                   size_t bytes);

/* trials.c */
void lw_finish_trials(struct lw_builder *builder);
/* Its figures and verdict, from its runs and those of the first. */
void lw_finish_candidate(struct lw_builder *builder, const struct lw_trial *trial,
                         struct lw_candidate *candidate);
void lw_label_candidates(struct lw_builder *builder); /* After the tree, before the flat list. */
void lw_free_trials(struct lapwing_profile *profile);

/* parts.c, for the process in hand. */
void lw_note_scope_part(struct lw_builder *builder, uint32_t scope, const struct lw_summary *calls);
void lw_note_open_part(struct lw_builder *builder, uint32_t scope, uint64_t calls, double open_ns);
/* `in_callers_first_ns` is how much of the scope's time lies in its caller's first call. */
void lw_note_first_part(struct lw_builder *builder, uint32_t scope, const struct lw_calls *calls,
                        double in_callers_first_ns);
/* Of a stat or a counter, on one thread. Null when memory runs out. */
struct lw_part *lw_note_sample_part(struct lw_builder *builder, enum lw_part_kind kind,
                                    uint32_t row, const struct lw_calls *calls);
/* Works out a scope's p99, once all the file's threads that can have called it are read. */
void lw_close_scope_part(struct lw_builder *builder, uint32_t scope);
/* Works out each p99 once a file's threads are read. Its samples' parts begin at `first_part`. */
void lw_close_parts(struct lw_builder *builder, size_t first_part);

/* ranks.c, then rank_figures.c. Both go before anything is put in order. */
void lw_finish_ranks(struct lw_builder *builder);
void lw_finish_rank_figures(struct lw_builder *builder);

/* families.c, once the clocks agree. */
void lw_finish_families(struct lw_builder *builder);

/* repeats.c. A phase's runs from `first_run` on are those of the file in hand. */
void lw_note_phase_part(struct lw_builder *builder, uint32_t phase,
                        const struct lw_phase_totals *totals, size_t first_run);
void lw_finish_repeats(struct lw_builder *builder);

/* models.c. The first two return false if the payload makes no sense. */
bool lw_read_operators(struct lw_builder *builder, const void *payload, size_t bytes);
bool lw_read_output(struct lw_builder *builder, const void *payload, size_t bytes);
void lw_finish_models(struct lw_builder *builder);
void lw_free_models(struct lapwing_profile *profile);

/* trial_warnings.c */
void lw_warn_of_trial(struct lw_builder *builder, const struct lw_trial *trial);

/* series.c */
void lw_read_series(struct lw_builder *builder, struct lw_file *file, uint32_t process,
                    const struct lw_series_record *record, size_t name_limit);
void lw_finish_series(struct lw_builder *builder);

/* gpus.c */
struct lw_gpu_record;
void lw_read_gpu(struct lw_builder *builder, const struct lw_file *file,
                 const struct lw_gpu_record *record);
void lw_finish_gpus(struct lw_builder *builder);

/* processes.c */
uint32_t lw_read_process(struct lw_builder *builder, const struct lw_file *file);
uint32_t lw_place_process(struct lw_builder *builder, const struct lw_header *header, uint64_t key,
                          int64_t pid);
void lw_order_processes(struct lw_builder *builder);
/* Its own over its whole life so far, from whoever knows the most, or NaN. */
double lw_watched_cpu_ns(const struct lw_process_notes *notes);

/* commands.c */
void lw_read_command(struct lw_builder *builder, const struct lw_file *file,
                     const struct lw_command_record *record, size_t title_limit);

/* members.c. It is finished first, while the processes are as they were read. */
void lw_read_members(struct lw_builder *builder, const struct lw_command_record *record,
                     const char *host);
bool lw_read_member_end(struct lw_builder *builder, const void *payload, size_t bytes);
void lw_finish_members(struct lw_builder *builder);

/* usage.c */
void lw_finish_usage(struct lw_builder *builder);

/* tree.c and flat.c */
void lw_finish_tree(struct lw_builder *builder);
void lw_order_tree(struct lw_builder *builder); /* The part of that which leaves times alone. */
void lw_finish_flat(struct lw_builder *builder);

/* stats.c */
void lw_finish_stats(struct lw_builder *builder);

/* read_barrier.c. Returns false if the payload makes no sense, or would not keep still. */
bool lw_read_barrier(struct lw_builder *builder, struct lw_file *file, const void *payload,
                     size_t bytes);

/* barriers.c. `ranks` has each participant's, or is null if they are ids from 0. The result is null
 * when memory runs out. Until it adds another, the caller may fill in what the sums do not hold:
 * `pid`, `kind`, `faults` and the open rounds. */
struct lw_barrier *lw_add_barrier(struct lw_builder *builder, const char *set, const char *name,
                                  const struct lw_rounds *rounds, const int64_t *ranks);
void lw_finish_barriers(struct lw_builder *builder);
void lw_free_barriers(struct lapwing_profile *profile);

/* warnings.c */
void lw_read_incidents(struct lw_builder *builder, const struct lw_file *file);
void lw_finish_warnings(struct lw_builder *builder);

#endif
