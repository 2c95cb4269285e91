/* Questions to this process's stats. A null `set` is the global one. */
#ifndef LW_TESTS_STATS_H
#define LW_TESTS_STATS_H

#include "support/support.h"

/* Takes a fresh capture. An unknown name fails the test. */
static inline lapwing_stat_figures read_stat(const char *set, const char *name)
{
    lapwing_stat_figures figures = LAPWING_INIT(lapwing_stat_figures);
    if (lapwing_profile_stat(capture(), set, name, &figures) != 0)
        fail_msg("there is no stat \"%.200s\"", name);
    return figures;
}

static inline bool stat_is_known(const char *set, const char *name)
{
    lapwing_stat_figures figures = LAPWING_INIT(lapwing_stat_figures);
    int error = lapwing_stat_read(set, name, &figures);
    assert_true(error == 0 || error == LAPWING_ERROR_NOT_FOUND);
    return error == 0;
}

#define assert_stat(set, name, expected_count, expected_total) \
    do {                                                       \
        lapwing_stat_figures checked = read_stat(set, name);   \
        assert_int_equal(checked.count, expected_count);       \
        assert_near(checked.total, expected_total, 0);         \
    } while (0)

#endif
