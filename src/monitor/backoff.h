/* Keeps a costly reading within a share of one core, by resting in proportion to what it took. */
#ifndef LW_MONITOR_BACKOFF_H
#define LW_MONITOR_BACKOFF_H

#include <stdbool.h>
#include <stdint.h>

struct lw_backoff {
    double budget; /* Above 0. */
    int64_t next_ns;
};

static inline bool lw_backoff_is_due(const struct lw_backoff *backoff, int64_t now_ns)
{
    return now_ns >= backoff->next_ns;
}

/* A reading that was taken early adds its rest to what is still owed. */
static inline void lw_backoff_charge(struct lw_backoff *backoff, int64_t began_ns, int64_t cost_ns)
{
    double next = (double)(backoff->next_ns > began_ns ? backoff->next_ns : began_ns) +
                  (double)cost_ns / backoff->budget;
    backoff->next_ns = next < 0x1p62 ? (int64_t)next : INT64_MAX / 2;
}

#endif
