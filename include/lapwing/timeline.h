/* The timeline: when each scope, lap, span, counter value and instant happened. */
#ifndef LAPWING_TIMELINE_H
#define LAPWING_TIMELINE_H

#include <lapwing/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps the events that end from now on, after any kept before, in at most `bytes`. A size of 0
 * means the present one, or else 64 MiB; one under 64 KiB is refused. Memory that it has taken is
 * not given back. Past both 256 MiB and LAPWING_TIMELINE it gives LAPWING_ERROR_MEMORY. */
LAPWING_OPTIONAL_API int lapwing_timeline_start(size_t bytes);

LAPWING_OPTIONAL_API void lapwing_timeline_stop(void);

/* Forgets the events so far. */
LAPWING_OPTIONAL_API void lapwing_timeline_clear(void);

/* Writes the events so far as LAPWING_FORMAT_CHROME or LAPWING_FORMAT_PERFETTO, and keeps them.
 * Other threads may go on recording. `path` gets the whole trace or is left as it was, and after
 * LAPWING_ERROR_IO errno says why. */
LAPWING_OPTIONAL_API int lapwing_timeline_save(const char *path, lapwing_format format);

#ifdef LAPWING_DISABLE
/* clang-format off */
LAPWING_OPTIONAL_API int lapwing_timeline_start(size_t bytes) { return (void)bytes, 0; }
LAPWING_OPTIONAL_API void lapwing_timeline_stop(void) {}
LAPWING_OPTIONAL_API void lapwing_timeline_clear(void) {}
LAPWING_OPTIONAL_API int lapwing_timeline_save(const char *path, lapwing_format format)
{ return (void)path, (void)format, 0; }
/* clang-format on */
#endif

#ifdef __cplusplus
}
#endif

#endif
