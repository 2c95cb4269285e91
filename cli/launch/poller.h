/* Polls a command's process tree and the GPUs into the recording, on a thread of its own. */
#ifndef LW_CLI_LAUNCH_POLLER_H
#define LW_CLI_LAUNCH_POLLER_H

#include "cli/launch/await.h"
#include "cli/launch/polling.h"

#include "format/command.h"

struct cli_poller;

/* While the command is held, since this may start a GPU driver. The caller is a subreaper with a
 * started recorder, and keeps `folder`. Null when memory runs out. */
struct cli_poller *cli_poller_open(pid_t pid, const char *folder,
                                   const struct cli_polling *polling);

/* Just before the command's release: its wall time counts from `head_start_ns` ago. */
void cli_poller_begin(struct cli_poller *poller, const char *title, int64_t head_start_ns);

/* After the release. If no thread can be had, the command's end still gives the totals. */
void cli_poller_start(struct cli_poller *poller);

cli_other_ended cli_poller_count_orphan;

/* Records the command's end, with a last reading. A kernel's peak within `inherited_rss` may be
 * ours, and is left out. */
enum lw_oom cli_poller_finish(struct cli_poller *poller, const struct cli_ending *ending,
                              int64_t inherited_rss);

void cli_poller_close(struct cli_poller *poller);

#endif
