#include "refuse.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* One write, so that ranks do not mix their lines. */
void mpi_refuse(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "lapwing: %s\n", message);
    exit(2);
}
