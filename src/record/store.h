/* The block of memory that holds this process's recording, and the lock on its shared parts. */
#ifndef LW_RECORD_STORE_H
#define LW_RECORD_STORE_H

#include "format/shared_file.h"
#include "record/local.h"

enum {
    LW_CACHE_LINE = 64,
    LW_FILE_NAME_BYTES = 64,
    LW_SMALLEST_EXTENT_ORDER = 12
};

/* The start of the block. Null until the recorder starts; it never moves. */
extern LW_HIDDEN struct lw_header *lw_header;

static inline void *lw_at(lw_ref ref)
{
    return (char *)lw_header + (size_t)ref * LW_REF_UNIT;
}

static inline lw_ref lw_ref_of(const void *place)
{
    return (lw_ref)(((const char *)place - (const char *)lw_header) / LW_REF_UNIT);
}

/* Its holder is in a shelter (shelter.h). Never call malloc under it: the host's own malloc may
 * open a scope. */
void lw_store_lock(void);
void lw_store_unlock(void);
void lw_store_unlock_in_child(void); /* A fork may have caught another thread holding it. */

/* Counts misuse or loss. It needs no lock. */
void lw_store_count(enum lw_incident incident);

/* True once there is no point in asking for an extent. It needs no lock. */
bool lw_store_is_full(void);

/* Call it before and after a fold or a reset, under the tree lock. */
void lw_store_advance_epoch(void);

/* Everything below needs the lock. */

/* Creates the block: a file in `folder`, or anonymous memory for null. Returns 0 or an errno,
 * which lw_store_forget must follow. */
int lw_store_open(const char *folder, const char *name, uint64_t file_id);

/* The same with a shared file that exists, as lw_os_mapping_take_over has it. */
int lw_store_take_over(const char *folder, const char *name,
                       bool (*accepts)(const void *head, size_t file_bytes));

/* Keeps the account of free room in the block, for the process that takes it over. */
void lw_store_move_room_to(struct lw_free_room *room);

/* Lets go of the block, as a forked child must of its parent's. */
void lw_store_forget(bool remove_file);

/* True the first time that the file is found to be no longer at its path. */
bool lw_store_file_has_gone(void);

/* Lets the file grow after a change of user or root. */
void lw_store_hold_file(void);

/* Makes the file a part of another folder's recording too. */
void lw_store_link_file(const char *folder);

/* Zeroed memory that is never given back, on a cache line of its own. Null when there is no room.
 */
void *lw_store_allocate(size_t bytes);

/* Counts memory that is kept beside the block towards its limit. */
void lw_store_charge(size_t bytes);

/* The same for the timeline and for collected runs, which have limits of their own. */
void *lw_store_allocate_chunk(size_t bytes);

/* The head of 2^order bytes that a thread owns and gives back when it is folded. */
struct lw_extent {
    lw_ref next;
    uint32_t order;
};

/* An extent of `order`, or when room is short of any order from `least`. Zeroed after its head. */
struct lw_extent *lw_store_take_extent(uint32_t order, uint32_t least);
void lw_store_return_extents(lw_ref first);

/* Notes the present moment on all clocks. */
void lw_store_anchor(void);

#endif
