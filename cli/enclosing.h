/* Launchers inside launchers: see record/enclosing.h. */
#ifndef CLI_ENCLOSING_H
#define CLI_ENCLOSING_H

/* Has every process that we start link its file into `folder`, an absolute path. */
void cli_enclosing_announce(const char *folder);

/* A link across file systems is symbolic. This replaces each with a copy once its writer has gone,
 * so that every enclosing recording is whole by itself. */
void cli_enclosing_settle(void);

#endif
