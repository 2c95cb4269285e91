#include "blocks.h"

void blocks_start(struct blocks *blocks)
{
    blocks->list = &blocks->first;
}

void blocks_free(struct blocks *blocks)
{
    if (blocks->list != &blocks->first)
        PyMem_Free(blocks->list);
}

static size_t *slot_for(const struct blocks *blocks, const PyObject *frame)
{
    return &blocks->slots[slot_of(frame, blocks->room_bits)];
}

static void append(struct blocks *blocks, struct block block)
{
    if (blocks->used) {
        size_t *slot = slot_for(blocks, block.frame);
        block.same_slot = *slot & INT32_MAX;
        *slot = blocks->used;
    }
    blocks->list[blocks->used++] = block;
}

/* Leaves out the taken ones, and makes room for as many more as are left. */
static bool rebuild(struct blocks *blocks)
{
    size_t open = 0;
    for (size_t i = 0; i < blocks->used; i++)
        open += !blocks->list[i].is_taken;
    struct blocks built = {.room_bits = 1};
    while ((size_t)1 << built.room_bits < 2 * open)
        built.room_bits++;
    size_t room = (size_t)1 << built.room_bits;
    built.list = PyMem_Calloc(room, sizeof *built.list + sizeof *built.slots);
    if (!built.list) {
        PyErr_NoMemory();
        return false;
    }
    built.slots = (size_t *)(built.list + room);
    for (size_t i = 0; i < blocks->used; i++)
        if (!blocks->list[i].is_taken)
            append(&built, blocks->list[i]);
    blocks_free(blocks);
    *blocks = built;
    return true;
}

bool blocks_add(struct blocks *blocks, struct block block)
{
    if (blocks->used == (size_t)1 << blocks->room_bits && !rebuild(blocks))
        return false;
    append(blocks, block);
    return true;
}

struct block *blocks_find(const struct blocks *blocks, const PyObject *frame)
{
    size_t at = blocks->used > 1 ? *slot_for(blocks, frame) : 0;
    while (at && blocks->list[at].frame != frame)
        at = blocks->list[at].same_slot;
    struct block *block = &blocks->list[at];
    return blocks->used && block->frame == frame && !block->is_taken ? block : NULL;
}

struct block blocks_take(struct blocks *blocks, struct block *found)
{
    size_t at = found ? (size_t)(found - blocks->list) : blocks->used - 1;
    struct block block = blocks->list[at];
    if (at) {
        size_t *slot = slot_for(blocks, block.frame), newer = *slot;
        while (newer != at && blocks->list[newer].same_slot != at)
            newer = blocks->list[newer].same_slot;
        if (newer == at)
            *slot = block.same_slot;
        else
            blocks->list[newer].same_slot = block.same_slot;
    }
    blocks->list[at].is_taken = true;
    while (blocks->used && blocks->list[blocks->used - 1].is_taken)
        blocks->used--;
    return block;
}
