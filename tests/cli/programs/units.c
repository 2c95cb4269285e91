/* Prints each number on standard input in every unit, for the page's units to be checked by. */
#include "render/document/units.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        double number = strtod(line, NULL);
        printf("%s|%s|%s|%s|%s|%s|%s|%s\n", lw_units_time(number).text,
               lw_units_fine_time(number).text, lw_units_bytes(number).text,
               lw_units_value(number).text, lw_units_count((uint64_t)number).text,
               lw_units_cores(number).text, lw_units_share(number).text,
               lw_units_change(number, lw_units_wants_factor(number)).text);
    }
    return 0;
}
