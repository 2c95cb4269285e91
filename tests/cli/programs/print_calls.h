/* For programs that are compiled as both C and C++. */
#ifndef TESTS_PRINT_CALLS_H
#define TESTS_PRINT_CALLS_H

#include <lapwing/lapwing.h>

#include <inttypes.h>

/* Prints each path of this process with its count and its open calls. Returns an exit status. */
static inline int print_calls(void)
{
    lapwing_profile *profile;
    if (lapwing_profile_capture(&profile) != 0)
        return 1;
    const char *path[8] = {""};
    lapwing_scope_figures scope = LAPWING_INIT(lapwing_scope_figures);
    for (size_t i = 0; lapwing_profile_scope_at(profile, i, &scope) == 0 && scope.depth < 8; i++) {
        path[scope.depth] = scope.name;
        for (size_t depth = 0; depth < scope.depth; depth++)
            printf("%s/", path[depth]);
        printf("%s\t%" PRIu64 "\t%" PRIu64 "\n", scope.name, scope.count, scope.open);
    }
    lapwing_profile_free(profile);
    return 0;
}

#endif
