/* A tally that is added up in memory, and then written. A zeroed one is empty. */
#ifndef LW_CLI_WRITER_TALLY_H
#define LW_CLI_WRITER_TALLY_H

#include "cli/writer/file.h"

struct writer_tally {
    struct lw_tally stored;
    struct tally_page *pages;
    size_t page_count;
};

/* An integer under 2^63, or a finite double's bits. */
void tally_add(struct writer_tally *tally, uint64_t value, bool is_real);

/* Writes and frees its histogram, which `stored` then refers to. */
void tally_write_histogram(struct writer_tally *tally, bool is_real, struct writer_file *file);

#endif
