/* The patterns by which names that vary are told to be alike. */
#ifndef LW_RECORD_NAME_PATTERN_H
#define LW_RECORD_NAME_PATTERN_H

#include <stddef.h>
#include <stdint.h>

#define LW_MERGED_SUFFIX " (merged)"

enum {
    LW_PATTERN_LIMIT = 200,
    LW_MERGED_NAME_BYTES = LW_PATTERN_LIMIT + 1 + sizeof LW_MERGED_SUFFIX
};

/* From the closest likeness to the loosest. */
enum lw_likeness {
    LW_ALIKE_BUT_FOR_IDS, /* "GET /users/" and a star: numbers, hex ids and UUIDs vary. */
    LW_ALIKE_FIRST_WORD,  /* "GET *" */
    LW_ALIKE_IN_FORM,     /* "*": the same length, and the same kinds of character. */
    LW_LIKENESSES
};

struct lw_name_patterns {
    uint32_t id[LW_LIKENESSES]; /* 0 where the name has no such pattern. It always has the last. */
    size_t length[LW_LIKENESSES];
    char text[LW_MERGED_NAME_BYTES];
};

void lw_name_patterns_find(struct lw_name_patterns *patterns, const char *name);

/* The name of the row that such names share. It takes the place of the closer patterns' text. */
const char *lw_name_patterns_merged(struct lw_name_patterns *patterns, enum lw_likeness likeness);

#endif
