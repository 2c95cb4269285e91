#include "cli/top/watch.h"

#include "cli/cli.h"
#include "cli/launch/folder.h"
#include "cli/report/output.h"
#include "cli/top/keys.h"
#include "cli/top/terminal.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_INTERVAL_NS 250000000
#define REST_FACTOR 4 /* A refresh that is slow takes a fifth of a core at most. */

struct watch {
    struct top_screen screen;
    struct top_job job;
    char *newest;
    int64_t interval_ns;
};

static int print_once(struct watch *watch)
{
    struct top_screen *screen = &watch->screen;
    if (!screen->recording && !(screen->recording = watch->newest = cli_folder_newest()))
        return CLI_ERROR;
    bool fits = top_job_refresh(&watch->job, screen->recording);
    if (fits && watch->job.state == TOP_JOB_RUNNING) {
        lw_os_sleep_until(watch->job.read_ns + watch->interval_ns);
        top_job_hasten_merge(&watch->job);
        fits = top_job_refresh(&watch->job, screen->recording);
    }
    if (!fits || watch->job.state == TOP_JOB_AWAITED)
        return cli_fail("%s", fits ? watch->job.problem.message : "out of memory");
    struct cli_output output;
    if (cli_output_open(&output, NULL) != CLI_OK)
        return CLI_ERROR;
    return cli_output_close(&output, top_screen_draw(screen, &watch->job, output.stream));
}

static bool refresh(struct watch *watch)
{
    if (!watch->screen.recording && cli_folder_has_runs())
        watch->screen.recording = watch->newest = cli_folder_newest();
    if (watch->screen.recording)
        return top_job_refresh(&watch->job, watch->screen.recording);
    watch->job.problem = (struct lw_load_error){"There is no recording under " CLI_RUNS_FOLDER "/"};
    return true;
}

static bool show(struct watch *watch)
{
    struct top_screen *screen = &watch->screen;
    size_t height, bytes;
    top_terminal_size(&screen->width, &height);
    screen->height = height > 1 ? height - 1 : 1;
    char *text = NULL;
    FILE *stream = open_memstream(&text, &bytes);
    if (!stream)
        return false;
    top_screen_draw_keys(screen, stream);
    bool fits = top_screen_draw(screen, &watch->job, stream) == 0;
    fits &= fclose(stream) == 0;
    if (fits)
        top_terminal_show(text + strcspn(text, "\n") + 1, text, height);
    free(text);
    return fits;
}

/* Returns false when memory runs out. */
static bool follow(struct watch *watch)
{
    if (!refresh(watch))
        return false;
    if (watch->job.state == TOP_JOB_RUNNING) /* A rate needs two readings. */
        lw_os_sleep_until(lw_os_monotonic_ns() + FIRST_INTERVAL_NS);
    for (int64_t due_ns = 0;;) {
        int64_t now_ns = lw_os_monotonic_ns();
        if (now_ns >= due_ns) {
            if (!watch->screen.is_paused && !refresh(watch))
                return false;
            int64_t rest_ns = (1 + REST_FACTOR) * (lw_os_monotonic_ns() - now_ns);
            due_ns = now_ns + (rest_ns > watch->interval_ns ? rest_ns : watch->interval_ns);
        }
        if (!show(watch))
            return false;
        char keys[256] = "";
        if (top_terminal_read(keys, sizeof keys - 1, due_ns - lw_os_monotonic_ns()) < 0 ||
            !top_keys_apply(&watch->screen, keys))
            return true;
    }
}

static int watch_terminal(struct watch *watch)
{
    static char frame[1 << 16]; /* One write for a whole screen, which then does not flicker. */
    setvbuf(stdout, frame, _IOFBF, sizeof frame);
    top_terminal_enter();
    bool fits = follow(watch);
    top_terminal_leave();
    return fits ? CLI_OK : cli_fail("out of memory");
}

int top_watch(const struct top_screen *screen, int64_t interval_ns, bool once)
{
    struct watch watch = {.screen = *screen, .interval_ns = interval_ns};
    int status = once || !top_terminal_is_usable() ? print_once(&watch) : watch_terminal(&watch);
    top_job_free(&watch.job);
    free(watch.newest);
    return status;
}
