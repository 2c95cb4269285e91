/* Blocks in frames that can be suspended, and keeping the thread inside the right one.
 *
 * The running stack says which that is: the innermost frame that has a call open. A task's stack
 * does not reach the code that created it, so a context variable carries that code's call. Where
 * Python does not say that a frame has stopped, the thread catches up at its next block. */
#ifndef LAPWING_PYTHON_CALLS_H
#define LAPWING_PYTHON_CALLS_H

#include "frames.h"

#include <lapwing/binding.h>

struct call;

/* Open calls, and threads that may be in one. At 0, a plain block needs nothing from here. */
extern size_t calls_in_play;

bool calls_start(void);

/* Gives a new reference, or null if the call is not recorded. */
bool calls_begin(const lapwing_name *name, struct owner owner, struct call **begun);

/* Takes the reference. It leaves any exception alone, and may run finalizers. */
void calls_end(struct call *call);

/* As lapwing_scope_enter, under the right call. */
bool calls_enter_scope(const lapwing_name *name, uint32_t *token);

/* Puts the thread in the call of the running code. */
bool calls_follow(void);

/* For a decorator, which sees each step. It resumes a call before the first step too. Until the
 * next resumption, an idle call's time does not count. */
bool calls_suspend(struct call *call, bool is_idle);
bool calls_resume(struct call *call);

/* For a suspended call that began in its creator's context, and may go on in a task's. */
bool calls_hand_over(struct call *call);

/* The reference that it holds to its frame until it ends, or null. */
PyObject *calls_kept_frame(const struct call *call);

/* Before an idle call is resumed. If the running code is on another path than the last consumer, it
 * and its open blocks go on as new calls there. */
bool calls_join_consumer(struct call *call);

#endif
