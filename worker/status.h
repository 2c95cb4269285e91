/* Telling the command, and through it the user, how the worker is doing. */
#ifndef LW_WORKER_STATUS_H
#define LW_WORKER_STATUS_H

#include "worker/protocol.h"
#include "worker/settings.h"

/* Maps the command's status file, or gives null. Call it before the others. */
const struct worker_orders *status_attach(const char *descriptor, const char *runtime);

/* Call it once. Null on failure. */
const struct worker_settings *status_settings(void);

/* Replies, and waits for the next request. */
struct worker_request status_exchange(const struct worker_reply *reply);

/* Begins a phase, and forgets the advice. */
void status_enter(const char *phase);

/* What the user should try if the worker fails or crashes from now on. */
void status_advise(const char *advice);
void status_advise_also(const char *advice);

/* Records why the worker is giving up, unless that is already known. */
void status_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same, as an expression that is false. */
#define STATUS_FAIL(...) (status_set_error(__VA_ARGS__), false)

void status_finish(void);

#endif
