#include "cli/stacks/unwinder/stack_pages.h"

#include "cli/memory.h"

#include "record/store.h"

#include <string.h>

enum {
    FIRST_PAGE_BYTES = 4 << 10
};

static bool add_page(struct stack_pages *pages)
{
    size_t bytes = pages->page_bytes ? 2 * pages->page_bytes : FIRST_PAGE_BYTES;
    bytes = bytes < LW_LARGEST_CHUNK ? bytes : LW_LARGEST_CHUNK;
    lw_store_lock();
    struct lw_stack_page *page = lw_store_allocate_chunk(bytes);
    lw_store_unlock();
    if (!page)
        return false;
    page->capacity = (uint32_t)(bytes - sizeof *page) / lw_stack_item_bytes(pages->kind);
    LW_PUBLISH(*(pages->last ? &pages->last->next : pages->first), lw_ref_of(page));
    pages->last = page;
    pages->page_bytes = bytes;
    return true;
}

uint32_t stack_pages_add(struct stack_pages *pages, const void *item, size_t bytes)
{
    size_t item_bytes = lw_stack_item_bytes(pages->kind);
    uint32_t count = (uint32_t)(bytes / item_bytes);
    if ((!pages->last || pages->last->capacity - pages->last->count < count) && !add_page(pages))
        return 0;
    struct lw_stack_page *page = pages->last;
    *MEMORY_PUSH(pages->items, pages->count) =
        memcpy((char *)(page + 1) + page->count * item_bytes, item, bytes);
    LW_PUBLISH(page->count, page->count + count);
    return (uint32_t)pages->count;
}

void stack_pages_free(struct stack_pages *pages)
{
    free((void *)pages->items);
}
