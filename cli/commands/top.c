/* `lapwing top`: watches a running job. */
#include "cli/cli.h"
#include "cli/launch/folder.h"
#include "cli/options/home.h"
#include "cli/report/output.h"
#include "cli/top/keys.h"
#include "cli/top/terminal.h"
#include "profile/load.h"

#include "api/terminal.h"
#include "text/typed.h"

#include <getopt.h>
#include <stdlib.h>

#define SECOND_NS 1000000000LL
#define FIRST_INTERVAL_NS (SECOND_NS / 4)
#define REST_FACTOR 4 /* A refresh that is slow takes a fifth of a core at most. */

static const char help[] =
    "Usage: lapwing top [DIR] [OPTION]...\n"
    "\n"
    "Watches a running job: calls a second, recent percentiles, CPU, memory and\n"
    "GPUs, and what each thread is inside. DIR is a recording's folder; the default\n"
    "is the newest under lapwing-runs/.\n"
    "\n"
    "Options:\n"
    "      --once           watch for one interval, print every row and exit. This\n"
    "                       is the default without a terminal\n"
    "      --interval TIME  time between refreshes (default: 1s)\n"
    "      --sort KEY       order scopes by self (the default), total, count, p50,\n"
    "                       p99 or name\n"
    "      --filter TEXT    show only rows that hold TEXT, such as 'rank 3'\n"
    "      --stuck TIME     mark a thread that is quiet for so long (default: 5s)\n"
    "  -h, --help           show this help\n"
    "\n"
    "Keys:\n"
    "  s sort   / filter   Esc clear it   Tab next table   arrows scroll\n"
    "  Space pause   q quit\n"
    "\n"
    "Example:\n"
    "  lapwing run -o job -- ./train &\n"
    "  lapwing top job\n";

struct watch {
    struct top_screen screen;
    struct top_job job;
    char *newest;
    int64_t interval_ns;
    bool once, help;
};

enum {
    ONCE = 256,
    INTERVAL,
    SORT,
    FILTER,
    STUCK
};

static int parse_time(const char *option, const char *text, int64_t *ns)
{
    if (!lw_parse_duration(text, ns) || *ns < SECOND_NS / 100 || *ns > 3600 * SECOND_NS)
        return cli_fail("%s takes a time from 10ms to 1h, such as 2s, not '%s'", option, text);
    return CLI_OK;
}

static int parse_order(const char *word, enum top_order *order)
{
    for (*order = 0; *order < TOP_ORDERS; ++*order)
        if (lw_is_word(word, top_order_names[*order]))
            return CLI_OK;
    return cli_fail("cannot sort by '%s': choose self, total, count, p50, p99 or name", word);
}

static int parse(int argc, char **argv, struct watch *watch)
{
    static const struct option options[] = {{"once", no_argument, NULL, ONCE},
                                            {"interval", required_argument, NULL, INTERVAL},
                                            {"sort", required_argument, NULL, SORT},
                                            {"filter", required_argument, NULL, FILTER},
                                            {"stuck", required_argument, NULL, STUCK},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct top_screen *screen = &watch->screen;
    int64_t stuck_ns = 5 * SECOND_NS;
    int status = CLI_OK;
    opterr = 0;
    for (int found; !status && (found = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (found == 'h')
            watch->help = true;
        else if (found == ONCE)
            watch->once = true;
        else if (found == INTERVAL)
            status = parse_time("--interval", optarg, &watch->interval_ns);
        else if (found == STUCK)
            status = parse_time("--stuck", optarg, &stuck_ns);
        else if (found == SORT)
            status = parse_order(optarg, &screen->order);
        else if (found != FILTER)
            status = cli_fail_option("top", found, argv);
        else if ((size_t)snprintf(screen->filter, sizeof screen->filter, "%s", optarg) >=
                 sizeof screen->filter)
            status = cli_fail("--filter takes at most %zu bytes", sizeof screen->filter - 1);
    }
    if (status != CLI_OK)
        return status;
    if (argc - optind > 1)
        return cli_fail("top takes one recording, but '%s' is a second", argv[optind + 1]);
    screen->stuck_ns = (double)stuck_ns;
    screen->recording = cli_expand_home(argv[optind]);
    if (screen->recording && !*screen->recording)
        return cli_fail("the recording's name is empty: name one, or leave it out for the newest");
    return CLI_OK;
}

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

int cli_top(int argc, char **argv)
{
    struct lw_render_options looks = lw_render_options_for(stdout);
    struct watch watch = {.screen = {.width = looks.width, .color = looks.color},
                          .interval_ns = SECOND_NS};
    if (parse(argc, argv, &watch) != CLI_OK)
        return CLI_ERROR;
    if (watch.help)
        return cli_print(help);
    int status =
        watch.once || !top_terminal_is_usable() ? print_once(&watch) : watch_terminal(&watch);
    top_job_free(&watch.job);
    free(watch.newest);
    return status;
}
