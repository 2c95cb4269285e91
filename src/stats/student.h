/* Student's t distribution, and Holm's correction for several tests. */
#ifndef LW_STATS_STUDENT_H
#define LW_STATS_STUDENT_H

#include <stddef.h>

/* The chance of a value above `t`. `freedom` is positive, and need not be whole. */
double lw_student_tail(double t, double freedom);

/* The value that is passed with a chance of `tail`, which lies between 0 and 1. */
double lw_student_critical(double tail, double freedom);

/* Raises each p-value so that the chance of any false alarm among them stays within the level that
 * they are then held to. A NaN stays, and is not counted. Returns -1 when memory runs out. */
int lw_holm_adjust(double *p_values, size_t count);

#endif
