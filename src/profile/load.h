/* From a folder, a file or this process's own block to a finished profile. */
#ifndef LW_PROFILE_LOAD_H
#define LW_PROFILE_LOAD_H

#include "profile/profile.h"

/* Why a load failed, as a sentence that names the file. */
struct lw_load_error {
    char message[512];
};

/* Reads a recording's folder or one file. Returns 0 or a LAPWING_ERROR code. */
int lw_profile_load(const char *path, struct lapwing_profile **profile,
                    struct lw_load_error *error);

/* What to read, and how. */
struct lw_load_choice {
    /* For readings that will be taken from one another. Ticks convert at the start-up rate, good to
     * 0.1%, and a distribution holds just the timed calls, each in its final bin. So no total or
     * bin falls, short of a reset. The profile has no sides. */
    bool steady;
    bool of_one_rank;
    int64_t rank;
    /* Stats that only repeat scopes have a row for each thread, which in a large job is most of
     * the time and memory. */
    bool without_scope_stats;
    bool without_flat_list; /* A profile without it has no sides, and cannot be rendered. */
};

int lw_profile_load_chosen(const char *path, struct lw_load_choice choice,
                           struct lapwing_profile **profile, struct lw_load_error *error);

/* Reads this process's own block, under the tree lock. A null `header` means recording is off. */
struct lw_header;
int lw_profile_read_own(const struct lw_header *header, struct lapwing_profile **profile);

#endif
