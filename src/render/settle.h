/* Checking a report's options against the tables of formats and sections. */
#ifndef LW_RENDER_SETTLE_H
#define LW_RENDER_SETTLE_H

#include <lapwing/profile.h>

/* Chooses the view that the other options imply. Returns null, or what is wrong with them: an
 * option that the format or the view would ignore is refused. */
const char *lw_report_settle(lapwing_report_options *asked);

#endif
