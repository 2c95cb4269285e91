/* Turns a symbol into the name that a report shows. The caller frees each result. */
#ifndef LW_CLI_STACKS_UNWINDER_SYMBOLS_DEMANGLE_H
#define LW_CLI_STACKS_UNWINDER_SYMBOLS_DEMANGLE_H

#include <stdbool.h>

bool symbol_is_mangled(const char *symbol);

/* Qualified, with no version, parameters, return type, hash or suffix of a compiler's copy. */
char *symbol_demangle(const char *symbol);

/* In a long name, the most deeply nested template arguments become "<...>". */
char *symbol_shorten(const char *name);

#endif
