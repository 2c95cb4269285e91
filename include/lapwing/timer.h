/* Timers beyond the plain scope: a stopwatch, spans, and a scope with options.
 *
 *   LAPWING_SCOPE_WITH(name, option, ...)   a scope, with any of these in any order:
 *     LAPWING_IN_SET(set)                   its stat is in this set
 *     LAPWING_SINCE(stamp_ns)               its stat counts from an earlier lapwing_now_ns
 *     LAPWING_THRESHOLD(ns, info)           longer calls are counted, and logged with `info`
 *   LAPWING_TIMING(statements)              statements that LAPWING_DISABLE removes
 *
 * Every string may be made at run time, and is not needed once the scope has opened. */
#ifndef LAPWING_TIMER_H
#define LAPWING_TIMER_H

#include <lapwing/stat.h>

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A plain value that records nothing. Start from LAPWING_STOPWATCH_INIT. */
typedef struct lapwing_stopwatch {
    int64_t elapsed_ns_, started_ns_;
    bool running_;
} lapwing_stopwatch;

/* clang-format off */
#define LAPWING_STOPWATCH_INIT {0, 0, false}
/* clang-format on */

/* The time so far, over all its starts and stops. It may be running. */
static inline int64_t lapwing_stopwatch_elapsed_ns(const lapwing_stopwatch *watch)
{
    return watch->elapsed_ns_ + (watch->running_ ? lapwing_now_ns() - watch->started_ns_ : 0);
}

/* A second start or stop changes nothing. */
static inline void lapwing_stopwatch_start(lapwing_stopwatch *watch)
{
    if (!watch->running_)
        watch->started_ns_ = lapwing_now_ns();
    watch->running_ = true;
}

/* Returns the time so far. */
static inline int64_t lapwing_stopwatch_stop(lapwing_stopwatch *watch)
{
    watch->elapsed_ns_ = lapwing_stopwatch_elapsed_ns(watch);
    watch->running_ = false;
    return watch->elapsed_ns_;
}

/* Stops it at zero. */
static inline void lapwing_stopwatch_reset(lapwing_stopwatch *watch)
{
    watch->elapsed_ns_ = 0;
    watch->running_ = false;
}

/* A plain value: it may be copied, overlap other spans, and end on any thread. */
typedef struct lapwing_span {
    lapwing_stat *stat_;
    int64_t start_ns_;
} lapwing_span;

LAPWING_OPTIONAL_API lapwing_span lapwing_span_begin(lapwing_stat *stat);

/* Adds the span to its stat and the timeline. Ending the same variable again does nothing. */
LAPWING_OPTIONAL_API void lapwing_span_end(lapwing_span *span);

/* Its strings last until the callback returns. */
typedef struct lapwing_slow_call {
    size_t size;
    const char *set; /* Empty for the global set. */
    const char *name;
    const char *info; /* Cut to LAPWING_INFO_LIMIT bytes. */
    int64_t duration_ns, threshold_ns;
    uint64_t suppressed; /* Slow calls that the rate limit passed over since the last report. */
} lapwing_slow_call;

#define LAPWING_INFO_LIMIT 255

/* Runs on the slow thread, after its scope has ended, and perhaps on several at once. */
typedef void (*lapwing_slow_callback)(void *context, const lapwing_slow_call *call);

/* Replaces the log of slow calls, which gets at most `per_second` a second after a burst of that
 * many. A null callback is the default, a line on standard error; a rate of 0 is the default, 10.
 * A report that has already begun may still use the old callback. */
LAPWING_OPTIONAL_API void lapwing_slow_log_set(lapwing_slow_callback callback, void *context,
                                               uint32_t per_second);

typedef struct lapwing_timer_ {
    struct {
        const char *set, *info;
        int64_t since_ns, threshold_ns;
        uint64_t reserved[4];
    } options;
    uint32_t token;
    uint64_t state[7];
    char info[LAPWING_INFO_LIMIT + 1];
} lapwing_timer_;

LAPWING_API void lapwing_timer_open_(lapwing_timer_ *timer, const char *name);
LAPWING_API void lapwing_timer_close_(lapwing_timer_ *timer);

#ifdef LAPWING_DISABLE
/* clang-format off */
LAPWING_OPTIONAL_API lapwing_span lapwing_span_begin(lapwing_stat *stat)
{ lapwing_span span = {stat, 0}; return span; }
LAPWING_OPTIONAL_API void lapwing_span_end(lapwing_span *span) { (void)span; }
LAPWING_OPTIONAL_API void lapwing_slow_log_set(lapwing_slow_callback callback, void *context,
                                               uint32_t per_second)
{ (void)callback, (void)context, (void)per_second; }
/* clang-format on */
#endif

#ifdef __cplusplus
}
#endif

#ifdef LAPWING_DISABLE

#define LAPWING_TIMING(...)
#define LAPWING_IN_SET(name) LAPWING_UNUSED_(name)
#define LAPWING_SINCE(stamp_ns) LAPWING_UNUSED_(stamp_ns)
#define LAPWING_THRESHOLD(ns, text) LAPWING_UNUSED_(((void)(ns), text))
#define LAPWING_SCOPE_WITH(name, ...) (LAPWING_UNUSED_(name), __VA_ARGS__)

#else

#define LAPWING_TIMING(...) __VA_ARGS__
#define LAPWING_IN_SET(name) ((void)(lapwing_with_->options.set = (name)))
#define LAPWING_SINCE(stamp_ns) ((void)(lapwing_with_->options.since_ns = (stamp_ns)))
#define LAPWING_THRESHOLD(ns, text)                      \
    ((void)(lapwing_with_->options.threshold_ns = (ns)), \
     (void)(lapwing_with_->options.info = (text)))

static inline void lapwing_timer_close_if_open_(lapwing_timer_ *timer)
{
    if (timer->token)
        lapwing_timer_close_(timer);
}

#ifdef __cplusplus
struct lapwing_timer_guard_ : lapwing_timer_ {
    ~lapwing_timer_guard_()
    {
        lapwing_timer_close_if_open_(this);
    }
};
#else
#define lapwing_timer_guard_ __attribute__((cleanup(lapwing_timer_close_if_open_))) lapwing_timer_
#endif

/* One expression, so that a C++ temporary among the options lasts until the scope has opened. */
#define LAPWING_TIMER_AT_(timer, name, ...)                                        \
    lapwing_timer_guard_ timer;                                                    \
    (timer).token = 0;                                                             \
    do {                                                                           \
        lapwing_timer_ *lapwing_with_ = &(timer);                                  \
        if (LAPWING_ON_())                                                         \
            (void)memset(&(timer).options, 0, sizeof(timer).options), __VA_ARGS__, \
                lapwing_timer_open_(lapwing_with_, name);                          \
    } while (0)
#define LAPWING_SCOPE_WITH(name, ...) \
    LAPWING_TIMER_AT_(LAPWING_UNIQUE_(lapwing_timer_at_), name, __VA_ARGS__)

#endif

#endif
