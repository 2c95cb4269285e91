#include "bench/run_list.h"

#include "os/os.h"
#include "record/peak.h"
#include "record/store.h"

#include <string.h>

enum {
    PAGE_RUNS = 4096 / sizeof(int64_t),
    /* More than this is taken only as it is needed: the callback may stop the phase early. */
    LARGEST_FIRST_CAPACITY = 1 << 20
};

static int64_t *allocate(size_t capacity)
{
    lw_store_lock();
    int64_t *pages = lw_peak_allocate_own(capacity * sizeof *pages);
    lw_store_unlock();
    return pages;
}

void lw_run_list_free(struct lw_run_list *list)
{
    if (!list->run_ns)
        return;
    size_t bytes = list->capacity * sizeof *list->run_ns;
    lw_store_lock();
    lw_peak_check();
    lw_os_pages_free(list->run_ns, bytes);
    lw_peak_count_own(-(int64_t)bytes);
    lw_store_unlock();
    *list = (struct lw_run_list){0};
}

bool lw_run_list_reserve(struct lw_run_list *list, uint64_t expected)
{
    if (list->count < list->capacity)
        return true;
    size_t capacity = list->capacity ? list->capacity * 2 : LARGEST_FIRST_CAPACITY;
    if (expected > list->count && expected < capacity)
        capacity = (expected + PAGE_RUNS - 1) / PAGE_RUNS * PAGE_RUNS;
    struct lw_run_list larger = {allocate(capacity), list->count, capacity};
    if (!larger.run_ns)
        return false;
    if (list->count)
        memcpy(larger.run_ns, list->run_ns, list->count * sizeof *list->run_ns);
    lw_run_list_free(list);
    *list = larger;
    return true;
}
