#include "cli/memory.h"

#include "cli/cli.h"

#include <stdarg.h>
#include <stdio.h>

void memory_ran_out(void)
{
    exit(cli_fail("out of memory"));
}

void *memory_zeroed(size_t count, size_t item_bytes)
{
    return memory_need(calloc(count + 1, item_bytes));
}

char *memory_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return memory_need(length < 0 ? NULL : text);
}
