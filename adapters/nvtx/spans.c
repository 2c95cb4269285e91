/* Start and end. An id holds its slot's number and how often the slot has been used, so a stale or
 * made-up id ends nothing. There is no lock for a fork to copy. */
#include "adapter.h"

#include <stdatomic.h>

enum {
    SLOTS = 1 << 16
};

#define NUMBER_BITS 0xffffffffU
#define ONE_USE (1ULL << 32)
#define DROPPED UINT64_MAX

static struct slot {
    _Atomic uint64_t id; /* 0 unless a range is open. */
    _Atomic uint32_t next_free;
    uint32_t uses;
    lapwing_span span;
} slots[SLOTS + 1]; /* Numbered from 1. */

/* The first free slot's number, under a count of changes that exposes a stale exchange. */
static _Atomic uint64_t free_list;
static _Atomic uint64_t ever_taken;

static uint64_t list_from(uint64_t old, uint32_t number)
{
    return ((old + ONE_USE) & ~(uint64_t)NUMBER_BITS) | number;
}

/* 0 if all are in use. */
static uint32_t take_slot(void)
{
    for (uint64_t list = free_list; list & NUMBER_BITS;) {
        uint32_t number = list & NUMBER_BITS;
        if (atomic_compare_exchange_weak(&free_list, &list,
                                         list_from(list, slots[number].next_free)))
            return number;
    }
    uint64_t number = ++ever_taken;
    return number <= SLOTS ? (uint32_t)number : 0;
}

static void give_back(uint32_t number)
{
    uint64_t list = free_list;
    do
        slots[number].next_free = list & NUMBER_BITS;
    while (!atomic_compare_exchange_weak(&free_list, &list, list_from(list, number)));
}

uint64_t lw_nvtx_start(const struct lw_range_name *name)
{
    uint32_t number = take_slot();
    if (!number) {
        static atomic_flag warned = ATOMIC_FLAG_INIT;
        if (!atomic_flag_test_and_set(&warned))
            lw_nvtx_recorder->warn("ranges_full",
                                   "NVTX ranges were dropped, since 65,536 had been started and "
                                   "not ended. Look for a missing nvtxRangeEnd.");
        return DROPPED;
    }
    struct slot *slot = &slots[number];
    uint64_t id = ++slot->uses * ONE_USE | number;
    slot->span = lw_nvtx_recorder->begin_span("NVTX ranges", name);
    atomic_store_explicit(&slot->id, id, memory_order_release);
    return id;
}

/* Programs use the id 0 to mean no range. */
void lw_nvtx_end(uint64_t id)
{
    if (id == 0 || id == DROPPED)
        return;
    uint32_t number = id & NUMBER_BITS;
    if (number > SLOTS || !atomic_compare_exchange_strong(&slots[number].id, &id, 0)) {
        lw_nvtx_recorder->count(LW_INCIDENT_STRAY_RANGE_END);
        return;
    }
    lw_nvtx_recorder->end_span(&slots[number].span);
    give_back(number);
}
