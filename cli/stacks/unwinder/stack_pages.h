/* One list of a stacks record, which grows a page at a time in this process's recording. */
#ifndef LW_CLI_STACKS_UNWINDER_STACK_PAGES_H
#define LW_CLI_STACKS_UNWINDER_STACK_PAGES_H

#include "format/stacks.h"

#include <stddef.h>

struct stack_pages {
    enum lw_stack_list kind;
    lw_ref *first; /* In the record. */
    struct lw_stack_page *last;
    size_t page_bytes;
    void **items; /* The place of each, by its number less 1. */
    size_t count;
};

/* Commits an item, or a text with its NUL. Returns its number, or 0 if there is no room. */
uint32_t stack_pages_add(struct stack_pages *pages, const void *item, size_t bytes);

static inline void *stack_pages_item(const struct stack_pages *pages, uint32_t number)
{
    return pages->items[number - 1];
}

void stack_pages_free(struct stack_pages *pages);

#endif
