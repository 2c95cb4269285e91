/* Writes an ordinary recording on behalf of other processes.
 *
 * A source adds what it knows in any order. The writer sorts it on disk, so memory grows with the
 * names and paths but not with the events. Times are nanoseconds on one clock of the source's
 * choice, within WRITER_TIME_LIMIT of its zero. A failed write is reported by writer_finish, and
 * running out of memory ends the command. */
#ifndef LW_CLI_WRITER_WRITER_H
#define LW_CLI_WRITER_WRITER_H

#include "format/device.h"

#include <stdbool.h>
#include <stddef.h>

#define WRITER_TIME_LIMIT ((int64_t)4e18)
#define WRITER_NO_ID INT64_MIN /* For a process or a thread without a number. It is given one. */

struct writer;

/* Handles, each counted from 0. */
typedef uint32_t writer_name, writer_process, writer_thread, writer_device, writer_stream;
#define WRITER_NONE UINT32_MAX

/* Its files are hidden in `folder` until temporary_files_publish: see temporary_files.h. */
struct writer *writer_open(const char *folder);

/* Writes a file for each process that has events, and ends the writer. Returns 0 or an errno. */
int writer_finish(struct writer *writer);

/* The errno that writer_finish will give, if that is known already, or 0. */
int writer_error(const struct writer *writer);

/* Ends the writer, and writes nothing. */
void writer_abandon(struct writer *writer);

/* Equal texts give the same name. It ends at a NUL, or after 64 KiB. */
writer_name writer_add_name(struct writer *writer, const char *text, size_t length);
const char *writer_name_text(const struct writer *writer, writer_name name);

/* What holds for every process. Without a date, the report gives none. */
void writer_set_date(struct writer *writer, int64_t wall_ns_of_zero);
void writer_set_host(struct writer *writer, const char *host);
void writer_set_rank(struct writer *writer, int32_t rank, uint32_t job_size /* Or 0. */);
void writer_add_fact(struct writer *writer, const char *key, const char *value);
void writer_add_warning(struct writer *writer, const char *code, const char *message);

writer_process writer_add_process(struct writer *writer, int64_t pid, writer_name command);
void writer_rename_process(struct writer *writer, writer_process process, writer_name command);

writer_thread writer_add_thread(struct writer *writer, writer_process process, int64_t id);
void writer_rename_thread(struct writer *writer, writer_thread thread, writer_name name);

/* A thread that delegated calls are made for, unless its own first call is one. If a process names
 * none, it is the one with its pid. */
void writer_set_delegating(struct writer *writer, writer_thread thread);

/* Of two calls with the same times, the first to be added is the outer one. On this thread it is
 * the last, even for calls that were added already. */
void writer_set_children_first(struct writer *writer, writer_thread thread);

/* One call of a scope. Its parent is the innermost call on its thread that holds it. */
struct writer_call {
    int64_t start, end;
    writer_name name;
    uint32_t number; /* Of a step, if `is_numbered`. A step holds each call that begins in it. */
    uint64_t launch; /* The id of the device work that it launched, if `is_launch`. */
    bool is_numbered, is_launch;
    bool is_unended;   /* It lasted at least until `end`. */
    bool is_delegated; /* With no parent, it goes under a delegating thread's call. */
    bool gives_way;    /* Where it overlaps another call without nesting, it is split in two. */
    bool is_outer;     /* It holds any call with the same times that was added before it. */
};

void writer_add_call(struct writer *writer, writer_thread thread, const struct writer_call *call);

/* A span may overlap anything, and adds to the stat of its name. One that has not ended has no
 * length, and counts as open. */
void writer_add_span(struct writer *writer, writer_thread thread, writer_name name, int64_t start,
                     int64_t end, bool is_unended);

void writer_add_instant(struct writer *writer, writer_thread thread, writer_name name,
                        int64_t time);

/* `value` is finite. */
void writer_set_counter(struct writer *writer, writer_thread thread, writer_name name, int64_t time,
                        double value);

/* A device must be given to a process before the writer finishes. */
writer_device writer_add_device(struct writer *writer, int32_t index);
void writer_give_device(struct writer *writer, writer_device device, writer_process process,
                        const char *name);

/* A track of a device. Streams are shown in the order of their numbers. */
writer_stream writer_add_stream(struct writer *writer, writer_device device, int64_t number);

struct writer_work {
    int64_t start, end;
    writer_name name;
    enum lw_work_kind kind;
    uint64_t launch; /* If `has_launch`, its time goes to the scope around the call with this id. */
    bool has_launch;
};

void writer_add_work(struct writer *writer, writer_stream stream, const struct writer_work *work);

#endif
