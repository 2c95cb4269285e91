#include "cli/writer/tally.h"

#include "cli/memory.h"

#include "format/tally.h"
#include "stats/histogram.h"

/* A file has too little room for the events that would make a count wrap. */
struct tally_page {
    uint32_t number;
    uint32_t counts[LW_PAGE_BUCKETS];
};

static void count_in_bucket(struct writer_tally *tally, uint32_t bucket)
{
    size_t at = 0;
    while (at < tally->page_count && tally->pages[at].number != bucket / LW_PAGE_BUCKETS)
        at++;
    if (at == tally->page_count)
        MEMORY_PUSH(tally->pages, tally->page_count)->number = bucket / LW_PAGE_BUCKETS;
    tally->pages[at].counts[bucket % LW_PAGE_BUCKETS]++;
}

static bool is_less(uint64_t left, uint64_t right, bool is_real)
{
    return is_real ? lw_bits_real(left) < lw_bits_real(right) : left < right;
}

/* The newest value stays out of the histogram, so a path with one call needs none. */
void tally_add(struct writer_tally *tally, uint64_t value, bool is_real)
{
    struct lw_tally *stored = &tally->stored;
    uint64_t count = lw_tally_timed(stored);
    if (count) {
        count_in_bucket(tally,
                        is_real ? lw_real_bucket(stored->last) : lw_integer_bucket(stored->last));
    } else {
        stored->first = stored->min = stored->max = value;
        stored->firsts = 1;
    }
    stored->min = is_less(value, stored->min, is_real) ? value : stored->min;
    stored->max = is_less(stored->max, value, is_real) ? value : stored->max;
    if (is_real)
        stored->total[~count & 1] =
            lw_real_bits(lw_bits_real(stored->total[count & 1]) + lw_bits_real(value));
    else
        stored->total[1] += __builtin_add_overflow(stored->total[0], 2 * value + 1, stored->total);
    stored->last = value;
    stored->sequence += 2;
}

void tally_write_histogram(struct writer_tally *tally, bool is_real, struct writer_file *file)
{
    if (!tally->page_count)
        return;
    lw_ref table[LW_REAL_PAGES] = {0};
    for (size_t i = 0; i < tally->page_count; i++) {
        table[tally->pages[i].number] = file_align(file, LW_REF_UNIT);
        file_append(file, tally->pages[i].counts, sizeof tally->pages[i].counts);
    }
    tally->stored.histogram[0] = file_align(file, LW_REF_UNIT);
    file_append(file, table, (is_real ? LW_REAL_PAGES : LW_INTEGER_PAGES) * sizeof *table);
    free(tally->pages);
    tally->pages = NULL;
    tally->page_count = 0;
}
