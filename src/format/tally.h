/* The rules for reading a tally, which the recorder's fold and the reader share. */
#ifndef LW_FORMAT_TALLY_H
#define LW_FORMAT_TALLY_H

#include "format/layout.h"

#include <stdbool.h>

static inline uint64_t lw_tally_timed(const struct lw_tally *tally)
{
    return tally->sequence / 2;
}

static inline uint64_t lw_tally_total(const struct lw_tally *tally)
{
    return tally->total[lw_tally_timed(tally) & 1];
}

static inline bool lw_kind_is_scope(uint32_t kind)
{
    return kind == LW_NODE_BLOCK || kind == LW_NODE_PAIR;
}

static inline bool lw_kind_is_real(uint32_t kind)
{
    return kind == LW_NODE_COUNTER;
}

#endif
