/* The modules and programs that are installed with the command, and getting a program to load one.
 */
#ifndef LW_CLI_LAUNCH_LIBEXEC_H
#define LW_CLI_LAUNCH_LIBEXEC_H

#include <limits.h>
#include <stdbool.h>

/* The real path of libexec/lapwing/NAME. Each of these sets errno if it fails. */
bool cli_libexec_find(const char *name, char path[static PATH_MAX]);

/* Puts `item` first in an environment variable that is a list with colons. */
bool cli_setting_prepend(const char *setting, const char *item);

#endif
