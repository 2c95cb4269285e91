/* What passes between `lapwing bench` and a model's worker, which is started as
 *
 *     WORKER DESCRIPTOR WORD...
 *
 * with the descriptor of a status file. The words only label the process, in `ps` and in reports.
 * The two share that file as a mapping, so the command can still read it after a crash. A worker
 * prints no errors itself.
 *
 * It replies once when the model is ready, and then to each request but the last. */
#ifndef LW_WORKER_PROTOCOL_H
#define LW_WORKER_PROTOCOL_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Set by the command before the worker starts. */
struct worker_orders {
    uint32_t candidate;
    int channel; /* A socket for requests and replies. */
    int outputs; /* -1, or a file that the first candidate's outputs go to, for the others. */
    char profile_folder[PATH_MAX]; /* Empty, unless it is to time operators. */
};

struct worker_status {
    struct worker_orders orders;
    char runtime[32];       /* Its name, for a crash. */
    char phase[16];         /* Empty before the first and after the last. */
    char error[2048];       /* Empty unless the worker gave up. */
    char advice[4096];      /* Lines that name the flags to try if the present step fails. */
    bool finished;          /* Every phase ran. */
    max_align_t settings[]; /* The rest of the file, from worker_settings_pack. */
};

/* They come in this order, and any but the last may be repeated or left out. */
enum worker_request_kind {
    WORKER_REQUEST_WARMUP,
    WORKER_REQUEST_PROFILED, /* Only when timing operators. */
    WORKER_REQUEST_TIMED,
    WORKER_REQUEST_FINISH
};

struct worker_request {
    enum worker_request_kind kind;
    bool lead_in;    /* An untimed run comes first. */
    bool watch_idle; /* The worker then measures its CPU while it has nothing to do. */
    uint64_t round;  /* A timed run's place among the candidate's. */
};

/* A figure that was not measured is -1. */
struct worker_reply {
    int64_t wall_ns, cpu_ns;
    int64_t peak_rss, life_cpu_ns; /* Since the worker started. */
    int64_t idle_ns, idle_cpu_ns;
    bool is_full; /* The profile has reached its limit. */
};

#endif
