/* Keeps a server that forks for each request from filling the disk. Once a folder is crowded, a
 * forked child takes over the file of a sibling that has ended, and folds that one's trees. */
#ifndef LW_RECORD_SHARED_FILE_H
#define LW_RECORD_SHARED_FILE_H

#include "format/layout.h"

enum {
    LW_FILES_BEFORE_SHARING = 256
};

enum lw_sharing {
    LW_NOT_SHARED, /* No block is open. */
    LW_SHARED_FIRST,
    LW_SHARED_TAKEN_OVER
};

/* Opens the block, if this process should share one. Under the store lock. */
enum lw_sharing lw_shared_file_open(const char *folder, uint64_t file_id, struct lw_anchor now);

/* Completes a takeover. Under the tree lock alone. */
void lw_shared_file_fold_earlier(void);

/* When this process began to record, which in a shared file is later than the header's start. */
int64_t lw_shared_file_joined_ns(void);

#endif
