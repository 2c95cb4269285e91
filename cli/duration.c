#include "duration.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool cli_duration_parse(const char *text, int64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},  {"us", 1e3}, {"µs", 1e3},   {"ms", 1e6},
                 {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    char *unit;
    double number = strtod(text, &unit);
    bool has_number = (isdigit((unsigned char)*text) || *text == '.') && unit != text;
    unit += *unit == ' ';
    for (size_t i = 0; has_number && i < sizeof units / sizeof *units; i++) {
        if (strcmp(unit, units[i].name) == 0 || (number == 0 && !*unit)) {
            *ns = llround(fmin(number * units[i].ns, 0x1p62));
            return true;
        }
    }
    return false;
}
