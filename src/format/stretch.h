/* How a launcher polls a process's RSS for its phases, through two words of the file's header.
 *
 * The process numbers the stretches in which no phase begins, in `stretch`. The launcher reads
 * that, then the RSS, and writes the stretch's highest to `stretch_peak`: the one word of a file
 * that another process writes. The process takes it only while the stretch lasts, so a late reading
 * is never credited to a later phase. */
#ifndef LW_FORMAT_STRETCH_H
#define LW_FORMAT_STRETCH_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LW_STRETCH_KIB_BITS = 40
};

static inline uint64_t lw_stretch(uint64_t number, bool wants_readings)
{
    return number << 1 | wants_readings;
}

static inline bool lw_stretch_wants_readings(uint64_t stretch)
{
    return stretch & 1;
}

static inline uint64_t lw_stretch_peak(uint64_t stretch, int64_t rss)
{
    return stretch >> 1 << LW_STRETCH_KIB_BITS |
           ((uint64_t)rss / 1024 & ((1ULL << LW_STRETCH_KIB_BITS) - 1));
}

/* With Lapwing's own pages. 0 if `peak` is of another stretch. */
static inline int64_t lw_stretch_peak_rss(uint64_t stretch, uint64_t peak)
{
    uint64_t kib = peak ^ lw_stretch_peak(stretch, 0);
    return kib >> LW_STRETCH_KIB_BITS ? 0 : (int64_t)kib * 1024;
}

#endif
