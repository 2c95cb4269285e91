/* A lapwing_name is the handle of the stat that has its name in the global set. */
#ifndef LW_RECORD_NAME_H
#define LW_RECORD_NAME_H

#include "record/stat.h"

#include <lapwing/binding.h>

static inline const char *lw_name_text(const lapwing_name *name)
{
    return ((const lapwing_stat *)name)->name;
}

static inline uint64_t lw_name_key(const lapwing_name *name, enum lw_node_kind kind)
{
    return ((const lapwing_stat *)name)->key | kind;
}

#endif
