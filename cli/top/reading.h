/* What is kept of one file between refreshes, and how a reading of it enters the job. */
#ifndef LW_CLI_TOP_READING_H
#define LW_CLI_TOP_READING_H

#include "cli/top/job.h"
#include "cli/top/tallies.h"

/* A polled series. Old readings are merged into ever longer points, so the recent mean comes from
 * how the sum over time has grown. */
struct top_level {
    const char *name;
    double sum, covered_ns, recent;
};

struct top_file {
    uint64_t first_listed_in, listed_in; /* Refreshes. */
    bool was_read, is_final;
    bool is_spent; /* It has the samples of a command that has ended. */
    uint64_t process_key, earlier_processes;
    int64_t rank, read_ns, reset_wall_ns, cpu_ns, cpu_read_ns, sampled_ns;
    struct top_tallies tallies;
    struct top_functions functions;
    struct top_thread *threads;
    struct top_level *levels;
    size_t thread_count, level_count;
};

/* When memory runs out, these note it in the job and return "" or null. */
const char *top_job_text(struct top_job *job, const char *text);
void *top_job_push(struct top_job *job, void *array, size_t *count, size_t item_bytes);
#define TOP_PUSH(job, array, count) top_job_push(job, (void *)&(array), &(count), sizeof *(array))

/* Adds the processes, threads, GPUs and counters of a profile whose tallies `file` now holds. */
void top_reading_add(struct top_job *job, struct top_file *file,
                     const struct lapwing_profile *profile);

/* The recent mean of one of the file's series, or NaN. */
double top_reading_level(const struct top_file *file, const char *name);

/* Replaces the job's notices with those of its merged profile. */
void top_reading_note(struct top_job *job, const struct lapwing_profile *profile);

void top_functions_free(struct top_functions *functions);

/* Frees what only a later reading would need. */
void top_reading_free(struct top_file *file);

#endif
