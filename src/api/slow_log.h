/* The rate-limited log of calls that passed their threshold. */
#ifndef LW_API_SLOW_LOG_H
#define LW_API_SLOW_LOG_H

#include <lapwing/timer.h>

/* Fills in `suppressed` and gives the call to the log, if the rate allows. */
void lw_slow_log_report(lapwing_slow_call *call);

#endif
