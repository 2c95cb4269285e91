/* The rows of a call tree to show: in the order asked for, with what the filters hide gathered
 * into one row under each parent. */
#ifndef LW_PROFILE_VIEW_OUTLINE_H
#define LW_PROFILE_VIEW_OUTLINE_H

#include "profile/view/costs.h"

struct lw_outline_row {
    uint32_t scope;  /* An index into `scopes`, or LW_NO_INDEX for a row of folded siblings. */
    uint32_t parent; /* An index into `scopes`, or LW_NO_INDEX. */
    uint32_t depth;
    uint64_t continues; /* Bit d: this row, or its ancestor at depth d, has a later sibling. */
    size_t folded;      /* Paths in a folded row, descendants included. */
    double folded_ns, folded_device_ns;
};

struct lw_outline {
    struct lw_outline_row *rows; /* Depth first. */
    uint32_t *places; /* For each scope, how many shown ones precede it. LW_NO_INDEX if folded. */
    size_t row_count;
    size_t folded;   /* Paths in all, */
    size_t filtered; /* and those of them that a filter hid. */
    uint32_t deepest;
};

/* With any but the first, a large tree keeps only its costliest paths. */
enum lw_room {
    LW_ROOM_FOR_ALL,
    LW_ROOM_OF_SUMMARY,
    LW_ROOM_BESIDE_TREE /* The summary has another tree that matters more. */
};

/* The scopes may be in any order that has parents first. Returns false when memory runs out. Free
 * the result either way. */
bool lw_outline_choose(const struct lapwing_profile *profile, const struct lw_costs *costs,
                       const lapwing_report_options *asked, enum lw_room room,
                       struct lw_outline *outline);
void lw_outline_free(struct lw_outline *outline);

#endif
