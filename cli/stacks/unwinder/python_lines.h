/* Decodes the table of lines in a CPython code object. */
#ifndef LW_CLI_STACKS_UNWINDER_PYTHON_LINES_H
#define LW_CLI_STACKS_UNWINDER_PYTHON_LINES_H

#include <stddef.h>
#include <stdint.h>

/* The line of the instruction that is `offset` bytes into the code, in Python 3.`minor`. Where it
 * has none, or the table is cut or damaged, it is that of the last one before that has. */
uint32_t python_line(uint32_t minor, const uint8_t *table, size_t table_bytes, uint32_t first_line,
                     uint32_t offset);

#endif
