/* Puts devices and their work in order, and adds up the device time under each scope. */
#ifndef LW_PROFILE_MERGE_DEVICES_H
#define LW_PROFILE_MERGE_DEVICES_H

#include "profile/builder/builder.h"

/* After the processes and the tree are in order, and before the flat list. */
void lw_finish_devices(struct lw_builder *builder);

/* One step of that: it puts the costliest work first. */
void lw_order_work(struct lapwing_profile *profile);

/* Another: it gives each scope the device time under it. */
void lw_sum_device_times(struct lapwing_profile *profile);

#endif
