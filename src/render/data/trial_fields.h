/* A benchmark's figures, under the keys that JSON and CSV share. */
#ifndef LW_RENDER_DATA_TRIAL_FIELDS_H
#define LW_RENDER_DATA_TRIAL_FIELDS_H

#include "render/data/fields.h"

void lw_fields_of_trial(struct lw_fields *fields, const struct lw_trial *trial);
void lw_fields_of_candidate(struct lw_fields *fields, const struct lw_candidate *candidate);

/* Against the trial's first candidate, for which no figure applies. */
void lw_fields_of_ratio(struct lw_fields *fields, const struct lw_trial *trial,
                        const struct lw_candidate *candidate);

/* Apart from the candidate's other fields, since in CSV it follows the ratio. */
void lw_fields_of_failures(struct lw_fields *fields, const struct lw_candidate *candidate);

#endif
