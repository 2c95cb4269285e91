/* Checked access to one file of a recording, which may be damaged or still being written. */
#ifndef LW_PROFILE_READ_FILE_H
#define LW_PROFILE_READ_FILE_H

#include "format/layout.h"
#include "format/shared.h"
#include "format/shared_file.h"
#include "os/os.h"

#include <stdbool.h>

struct lw_file {
    const struct lw_header *header;
    size_t size;
    size_t holes; /* Bytes of `size` that take no room on the disk. */
    bool live;    /* Its writer is running. */
    bool own;     /* It is this process's block, which may be read as far as it grows. */
    bool steady;  /* See lw_load_choice. */
    size_t spent; /* Bytes visited. A sound file's never exceed its size. */
    size_t links; /* Those that lw_file_list_length has followed. */
    bool missed;  /* Something could not be reached, or made no sense. */
    const struct lw_shared_file *shared; /* Null unless forked children take turns in it. */
    struct lw_anchor latest;
    double ns_per_tick;
    bool rate_disagrees; /* The counter did not keep pace with the monotonic clock. */
};

static inline struct lw_file lw_file_of(const struct lw_os_view *view)
{
    return (struct lw_file){.header = (const void *)view->base,
                            .size = view->size,
                            .holes = view->holes,
                            .live = view->in_use};
}

/* Checks the header. Returns 0, or a LAPWING_ERROR code and a phrase such as "is cut short". */
int lw_file_open(struct lw_file *file, const char **problem);

/* How many items a list has before it ends, leaves the file or comes back on itself. Each starts
 * with the ref of the next. */
size_t lw_file_list_length(struct lw_file *file, lw_ref first);

/* `bytes` at `ref`, or null: at once for ref 0, and noted as missed if they are out of reach. */
const void *lw_file_visit(struct lw_file *file, lw_ref ref, size_t bytes);

/* The same, for bytes that may have been visited before. */
const void *lw_file_peek(struct lw_file *file, lw_ref ref, size_t bytes);

/* Copies the current one of two `versions`, which a writer fills in turn. It is the one at the
 * parity of `sequence`. */
void lw_copy_current(void *to, const uint64_t *sequence, const void *versions, size_t bytes);

double lw_file_wall_ns(const struct lw_file *file, uint64_t ticks);

/* Nanoseconds from `ticks` to a wall time, at full precision. */
double lw_file_ns_until(const struct lw_file *file, uint64_t ticks, int64_t wall_ns);

/* Nanoseconds from `ticks` to now, in a file that is being written. */
double lw_file_ns_until_now(const struct lw_file *file, uint64_t ticks);

/* Whole nanoseconds from a wall time to `ticks`. More ticks never give fewer, and a damaged file
 * gives a wrong number that is still safe to add to another. */
static inline int64_t lw_file_ns_from(const struct lw_file *file, uint64_t ticks, int64_t wall_ns)
{
    const struct lw_anchor *started = &file->header->started;
    double since_start = (double)(int64_t)(ticks - started->ticks) * file->ns_per_tick;
    if (!(since_start > -0x1p60 && since_start < 0x1p60))
        return 0;
    int64_t ns = (int64_t)((uint64_t)started->wall_ns - (uint64_t)wall_ns +
                           (uint64_t)(int64_t)(since_start + 0.5));
    return ns > INT64_MIN / 2 && ns < INT64_MAX / 2 ? ns : 0;
}

#endif
