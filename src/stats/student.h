/* Student's t distribution. */
#ifndef LW_STATS_STUDENT_H
#define LW_STATS_STUDENT_H

/* The chance of a value above `t`. `freedom` is positive, and need not be whole. */
double lw_student_tail(double t, double freedom);

/* The value that is passed with a chance of `tail`, which lies between 0 and 1. */
double lw_student_critical(double tail, double freedom);

#endif
