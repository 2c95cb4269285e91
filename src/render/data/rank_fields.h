/* The figures of ranks and processes, under the keys that JSON and CSV share. */
#ifndef LW_RENDER_DATA_RANK_FIELDS_H
#define LW_RENDER_DATA_RANK_FIELDS_H

#include "render/data/fields.h"

#define LW_PROCESS_WALL_REASON "it was not seen to end"
#define LW_PROCESS_CPU_REASON "it is known once a process has run its exit handlers"
#define LW_PROCESS_PEAK_REASON "it was not measured"

const char *lw_process_state_name(const struct lw_process *process);

void lw_fields_over_ranks(struct lw_fields *fields, const struct lw_over_ranks *over);
void lw_fields_of_process_identity(struct lw_fields *fields, const struct lw_process *process);
void lw_fields_of_process_costs(struct lw_fields *fields, const struct lw_process *process);

/* The processes' indexes: those outside a job, then by rank. The caller frees them. Null when
 * memory runs out. */
struct lw_ranked *lw_processes_by_rank(const struct lapwing_profile *profile);

#endif
