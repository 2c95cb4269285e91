/* A barrier's figures, under the keys that JSON and CSV share. */
#ifndef LW_RENDER_DATA_BARRIER_FIELDS_H
#define LW_RENDER_DATA_BARRIER_FIELDS_H

#include "render/data/fields.h"

/* What tells it from the others, and then its figures. */
void lw_fields_of_barrier_name(struct lw_fields *fields, const struct lw_barrier *barrier);
void lw_fields_of_barrier(struct lw_fields *fields, const struct lw_barrier *barrier);

void lw_fields_of_participant(struct lw_fields *fields, const struct lw_barrier *barrier,
                              const struct lw_barrier_participant *participant);

#endif
