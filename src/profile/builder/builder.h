/* An unfinished profile, and what is known of it beyond the model. read/ fills it from files, and
 * merge/ finishes it. */
#ifndef LW_PROFILE_BUILDER_BUILDER_H
#define LW_PROFILE_BUILDER_BUILDER_H

#include "base/string_pool.h"
#include "format/command.h"
#include "format/gpu.h"
#include "format/layout.h"
#include "profile/builder/loops.h"
#include "profile/builder/mpi.h"
#include "profile/builder/stacks.h"
#include "profile/builder/tokens.h"
#include "profile/profile.h"

#include <math.h>

/* What is known of a process beyond the model. Parallel to `processes`. */
struct lw_process_notes {
    double ended_ns; /* On the wall clock. */
    double cpu_ns;
    double peak_rss, kernel_peak_rss;
    double whole_cpu_ns;                   /* With what it used before its first scope. */
    double polled_cpu_ns, polled_peak_rss; /* As a launcher last saw them. */
    bool has_usage;                        /* `cpu_ns` and the peaks cover its whole life so far. */
    bool is_launched;                      /* A launcher saw it end. */
    struct lw_command_totals command;      /* Its whole tree so far. Zero without a launcher. */
    int64_t killed_wall_ns;                /* 0 unless a launcher saw it killed. */
    uint64_t launcher_file_id;
    const char *candidate;
    double recorded_from_ns, recorded_until_ns; /* A launcher may have watched it for longer. */
    uint64_t family_key;
    int64_t parent_pid;
    bool is_fork;
    bool is_worker;          /* So all its threads are. */
    bool is_written;         /* Its file was written for it, from a trace. */
    int64_t written_from_ns; /* Then these are its exact start and length. */
    double written_ns;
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

/* One process's record of one card. */
struct lw_gpu_watch {
    const char *uuid, *name, *host;
    int32_t index, instance;
    uint64_t file_id;
    size_t gpu; /* Its place in the profile, once it has one. */
    struct lw_gpu_totals totals;
    const char *unknown[LW_GPU_FIGURES];
};

/* Parallel to `scopes` until they are put in order. */
struct lw_scope_notes {
    double inside_open_ns; /* How much of its open calls its children can account for. */
    uint64_t last_thread;
    size_t subtotal_plus_one;     /* Its latest. */
    struct lw_distribution later; /* The calls of the file in hand, less the first ones. */
    uint32_t parts_plus_one;      /* Where its two are in `scope_parts`, once both sides ran it. */
    uint8_t sides;                /* A bit for each that did. */
};

/* One side's figures of a path that both sides ran. */
struct lw_scope_part {
    struct lw_scope scope;
    double inside_open_ns;
};

/* Parallel to `stats`. */
struct lw_stat_notes {
    bool known; /* Some thread has it, and not as removed. The rest is the current thread's. */
    bool in_thread;
    uint32_t innermost_plus_one; /* Its use nearest around the one in hand. */
    struct lw_summary summary;
    uint64_t slow;
};

/* A record that refers to scopes, and so waits until its file's threads have been read. */
struct lw_late_record {
    uint32_t type;
    const void *payload;
    size_t bytes;
};

struct lw_builder {
    struct lapwing_profile *profile;
    bool out_of_memory;
    struct lw_process_notes *process_notes;
    struct lw_scope_notes *scope_notes;
    struct lw_stat_notes *stat_notes;
    struct lw_phase_totals *phase_totals; /* Parallel to `phases`. */
    struct lw_index processes, scopes, stats, counters, phases, facts, warnings, work;
    struct lw_late_record *late_records; /* Those of the file in hand. */
    size_t late_record_count;
    struct lw_index scopes_by_node;  /* Kept only while there are any. */
    struct lw_index worker_nodes;    /* Those of them that are on the workers' side. */
    struct lw_index callers_by_node; /* Of its concurrent scopes: a ref, or 0 for none. */
    struct lw_sighting *sightings;
    size_t sighting_count;
    struct lw_gpu_watch *gpu_watches;
    size_t gpu_watch_count;
    struct lw_mpi_records mpi, torch;
    struct lw_loops loops;
    struct lw_stack_notes stacks;
    struct lw_token_notes tokens;
    const char *candidate; /* That of the file in hand, or null. */
    uint32_t process;      /* The same, or LW_NO_INDEX. */
    struct lw_phase_stretch
        warmup; /* A time in which that file was only warming up, if it has `runs`. */
    struct lw_warm_path *warm_paths; /* Of that file, */
    size_t warm_path_count;
    struct lw_index warm_places; /* by lw_path_of. */
    struct lw_subtotal *subtotals;
    size_t subtotal_count;
    struct lw_scope_subtotal *scope_subtotals;
    size_t scope_subtotal_count;
    struct lw_scope_part *scope_parts;
    size_t scope_part_count;
    uint64_t side_threads[LW_SIDES];
    struct lw_index worker_files; /* The ids of the files of worker processes. */
    bool skips_sides;
    bool skips_scope_stats, skips_flat_list, is_of_one_rank, is_of_folder;
    bool has_outer_launcher; /* Its rank is of another kind than those of the programs. */
    uint64_t thread_serial;
    double least_cpu_interval_ns; /* The longest of any file. */
    uint64_t incidents[LW_INCIDENT_KINDS];
    bool has_origin, has_written_file;
    bool file_failed, has_damage, machine_was_busy;
    uint64_t missing_ends;
    const char *missing_end_name;
};

/* A file has a negative amount for an unknown one, and the model has NaN. */
static inline double lw_known(int64_t amount)
{
    return amount >= 0 ? (double)amount : NAN;
}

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

#endif
