/* Named stats: durations or plain values, added from any thread without contention.
 * A null or empty `set` is the global set, where each scope's name is also a stat. */
#ifndef LAPWING_STAT_H
#define LAPWING_STAT_H

#include <lapwing/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Good on every thread for the life of the process, through forks, resets and removal. */
typedef struct lapwing_stat lapwing_stat;

/* Gets or creates a stat. Null if recording is off or full, and every call accepts that. */
LAPWING_OPTIONAL_API lapwing_stat *lapwing_stat_get(const char *set, const char *name);

LAPWING_OPTIONAL_API void lapwing_stat_add_duration(lapwing_stat *stat, int64_t duration_ns);
LAPWING_OPTIONAL_API void lapwing_stat_add_value(lapwing_stat *stat, double value);

/* Adds the time between two stamps of lapwing_now_ns, and puts it on the timeline. */
LAPWING_OPTIONAL_API void lapwing_stat_add_interval(lapwing_stat *stat, int64_t start_ns,
                                                    int64_t end_ns);

/* These give LAPWING_ERROR_NOT_FOUND for an unknown set or name. All but the first also cover the
 * barriers of that set or name. */

/* Merged over threads, from a fresh snapshot; LAPWING_ERROR_UNAVAILABLE if recording is off.
 * For each thread's figures, see lapwing_profile_stat_thread_at. */
LAPWING_OPTIONAL_API int lapwing_stat_read(const char *set, const char *name,
                                           lapwing_stat_figures *figures);

/* Prints a stat, or for a null `name` the whole set, by name and without the empty ones. `options`
 * may be null, or choose a format and `per_thread`. With recording off it prints an empty table,
 * which in text, Markdown and JSON has a warning that says why. */
LAPWING_OPTIONAL_API int lapwing_stat_print(FILE *stream, const char *set, const char *name,
                                            const lapwing_report_options *options);

/* Empties a stat, or for a null `name` the whole set. Other threads may go on recording. */
LAPWING_OPTIONAL_API int lapwing_stat_reset(const char *set, const char *name);

/* Empties them likewise, and makes the names unknown until they are next used. */
LAPWING_OPTIONAL_API int lapwing_stat_remove(const char *set, const char *name);

/* Empties every scope, stat, barrier, counter and phase, and the timeline. */
LAPWING_OPTIONAL_API void lapwing_reset(void);

#ifdef LAPWING_DISABLE
/* clang-format off */
LAPWING_OPTIONAL_API lapwing_stat *lapwing_stat_get(const char *set, const char *name)
{ return (void)set, (void)name, LAPWING_NULL_; }
LAPWING_OPTIONAL_API void lapwing_stat_add_duration(lapwing_stat *stat, int64_t duration_ns)
{ (void)stat, (void)duration_ns; }
LAPWING_OPTIONAL_API void lapwing_stat_add_value(lapwing_stat *stat, double value)
{ (void)stat, (void)value; }
LAPWING_OPTIONAL_API void lapwing_stat_add_interval(lapwing_stat *stat, int64_t start_ns,
                                                    int64_t end_ns)
{ (void)stat, (void)start_ns, (void)end_ns; }
LAPWING_OPTIONAL_API int lapwing_stat_read(const char *set, const char *name,
                                           lapwing_stat_figures *figures)
{ return (void)set, (void)name, (void)figures, LAPWING_ERROR_UNAVAILABLE; }
LAPWING_OPTIONAL_API int lapwing_stat_print(FILE *stream, const char *set, const char *name,
                                            const lapwing_report_options *options)
{ return (void)stream, (void)set, (void)name, (void)options, 0; }
LAPWING_OPTIONAL_API int lapwing_stat_reset(const char *set, const char *name)
{ return (void)set, (void)name, 0; }
LAPWING_OPTIONAL_API int lapwing_stat_remove(const char *set, const char *name)
{ return (void)set, (void)name, 0; }
LAPWING_OPTIONAL_API void lapwing_reset(void) {}
/* clang-format on */
#endif

#ifdef __cplusplus
}
#endif

#endif
