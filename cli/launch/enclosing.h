/* Launchers inside launchers: see record/enclosing.h. */
#ifndef LW_CLI_LAUNCH_ENCLOSING_H
#define LW_CLI_LAUNCH_ENCLOSING_H

#include <time.h>

/* Has every process that we start link its file into `folder`, an absolute path. */
void cli_enclosing_announce(const char *folder);

/* A process with a new user or root could not link its file. This gives the enclosing recordings
 * those of `folder` that were written from `since` on, a time of CLOCK_REALTIME_COARSE. */
void cli_enclosing_hand_up(const char *folder, struct timespec since);

/* A link across file systems is symbolic. This replaces each with a copy once its writer has gone,
 * so that every enclosing recording is whole by itself. */
void cli_enclosing_settle(void);

#endif
