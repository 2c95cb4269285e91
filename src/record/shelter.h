/* What a recording call needs around a lock. In a shelter the thread is busy, its signals wait and
 * it cannot be cancelled. The end gives errno back. Shelters nest. */
#ifndef LW_RECORD_SHELTER_H
#define LW_RECORD_SHELTER_H

#include "record/signals.h"

struct lw_shelter {
    struct lw_link *cursor;
    int saved_errno, cancel_state;
    lw_os_signal_mask mask;
};

void lw_shelter_begin(struct lw_shelter *shelter);
void lw_shelter_end(const struct lw_shelter *shelter);

#endif
