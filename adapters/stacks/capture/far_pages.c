/* A stack that is too large to copy is mostly some function's arrays. The pages that an unwinder
 * needs are the outermost, and those that registers and saved frame pointers lead to. */
#include "adapters/stacks/capture/capture.h"

enum {
    OUTERMOST_PAGES = MOST_FAR_PAGES / 2,
    SAVED_BYTES = 256 /* Registers lie within so many below a frame pointer. */
};

struct choice {
    uint64_t first, end; /* Numbers of pages. */
    uint64_t *is_wanted; /* A bit for each. */
};

static void want_around(const struct choice *choice, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t page = (words[i] - SAVED_BYTES) / FAR_PAGE_BYTES - choice->first;
        for (uint64_t at = page; at < page + 2 && at < choice->end - choice->first; at++)
            choice->is_wanted[at / 64] |= 1ULL << at % 64;
    }
}

void capture_far_pages(struct capture *capture, const struct published_thread *thread,
                       struct sample_message *sample)
{
    struct target_memory *memory = &capture->memory;
    struct capture_scratch *scratch = capture->scratch;
    uint64_t depth = thread->stack_end - sample->stack_address;
    uint64_t *words = (uint64_t *)(void *)scratch->message;
    _Static_assert((size_t)PARTIAL_STACK_BYTES <= sizeof scratch->message, "room for the words");
    if (depth <= MOST_STACK_BYTES || depth > DEEPEST_STACK_BYTES ||
        !memory->read(memory, sample->stack_address, words, PARTIAL_STACK_BYTES))
        return;
    const struct choice choice = {(sample->stack_address + PARTIAL_STACK_BYTES) / FAR_PAGE_BYTES,
                                  (thread->stack_end - 1) / FAR_PAGE_BYTES + 1, scratch->is_wanted};
    __builtin_memset(scratch->is_wanted, 0, sizeof scratch->is_wanted);
    want_around(&choice, sample->registers, REGISTERS);
    want_around(&choice, words, PARTIAL_STACK_BYTES / sizeof *words);
    for (uint64_t page = choice.first, at = 0; page < choice.end; page++, at++) {
        bool is_outermost = choice.end - page <= OUTERMOST_PAGES;
        bool is_wanted = choice.is_wanted[at / 64] >> at % 64 & 1 &&
                         sample->far_page_count < MOST_FAR_PAGES - OUTERMOST_PAGES;
        size_t count = is_outermost ? 1 : FAR_PAGE_BYTES / sizeof *words;
        if (!(is_outermost || is_wanted) ||
            !memory->read(memory, page * FAR_PAGE_BYTES, words, count * sizeof *words))
            continue;
        scratch->far_pages[sample->far_page_count++] = page * FAR_PAGE_BYTES;
        want_around(&choice, words, count);
    }
}
