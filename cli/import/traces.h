/* Imports the traces that a user named. */
#ifndef LW_CLI_IMPORT_TRACES_H
#define LW_CLI_IMPORT_TRACES_H

/* `paths` ends with a null, and a folder among them stands for its JSON files. Either all are
 * imported, or `folder` is left as it was. It says on standard error what it took and skipped.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int import_traces(char *const *paths, const char *folder);

#endif
