/* Whom the barriers' open rounds wait for. */
#ifndef LW_CLI_TOP_WAITS_H
#define LW_CLI_TOP_WAITS_H

#include "cli/top/job.h"

/* Replaces the job's waits with those of its merged profile, which was read at `read_ns`. A busy
 * barrier nearly always has a round open, so each says how long it has been seen to last. */
void top_waits_renew(struct top_job *job, const struct lapwing_profile *profile, int64_t read_ns);

#endif
