/* The tilde of a path, which a shell leaves alone inside quotes and after an equals sign. */
#ifndef LW_CLI_OPTIONS_HOME_H
#define LW_CLI_OPTIONS_HOME_H

/* `path` with a leading ~ or ~USER replaced by that home folder, or else `path` itself, which may
 * be null. The result lasts as long as the program. */
const char *cli_expand_home(const char *path);

#endif
