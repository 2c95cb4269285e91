/* A thread's place in the recording, and the memory that it owns there. */
#ifndef LW_RECORD_THREAD_H
#define LW_RECORD_THREAD_H

#include "record/store.h"

/* The calling thread's root, attaching it first if need be. Null if nothing can be recorded.
 * The thread must be busy. */
struct lw_node *lw_thread_root(void);

/* The same, given what lw_enter returned. A null is counted as a dropped call. */
struct lw_node *lw_thread_root_or_count(const struct lw_link *cursor);

/* Zeroed memory on a cache line, of at most a small page less a line. It takes the store lock only
 * when the thread's slab is spent. Null when there is no room. */
void *lw_thread_allocate(struct lw_thread *thread, size_t bytes);

/* Zeroed memory of any size, in an extent of its own. */
void *lw_thread_allocate_large(struct lw_thread *thread, size_t bytes);

/* Frees a thread's slot and its memory, once its tree has been folded. */
void lw_thread_release_slot(struct lw_thread *thread);

/* Copies the calling thread's present name. */
void lw_thread_note_name(struct lw_thread *thread);

/* Names any thread of this process in the recording, in place of the kernel's name, until it exits.
 * It need not have recorded yet. The recorder must have started. */
void lw_thread_give_name(int64_t id, const char *text);

/* In a forked child. */
void lw_threads_forget(void);

#endif
