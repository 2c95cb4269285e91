#include "status.h"

#include "bench_status.h"
#include "text.h"

#include <lapwing/base.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    REDRAW_NS = 100 * 1000 * 1000,
    BAR_WIDTH = 20
};

static struct cli_bench_status *shared;

static struct {
    bool wanted;
    uint64_t runs;
    int64_t entered_ns, drawn_ns;
} progress;

bool status_attach(const char *descriptor)
{
    char *end;
    int file = (int)strtol(descriptor, &end, 10);
    if (end == descriptor || *end)
        return false;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        return false;
    close(file);

    const char *terminal = getenv("TERM");
    progress.wanted = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    return true;
}

static void add_time_left(struct text *line, uint64_t done)
{
    double seconds_each = (double)(progress.drawn_ns - progress.entered_ns) / 1e9 / (double)done;
    double seconds = seconds_each * (double)(progress.runs - done);
    if (seconds >= 120)
        text_add(line, ", about %.0f min left", seconds / 60);
    else if (seconds >= 1)
        text_add(line, ", about %.0f s left", seconds);
}

/* The line must not wrap, or it could not be erased. A job in the background draws nothing. */
static void draw(uint64_t done)
{
    progress.drawn_ns = lapwing_now_ns();
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp())
        return;

    struct text line = {0};
    text_add(&line, "%-7s ", shared->phase);
    if (progress.runs > 1) {
        char bar[BAR_WIDTH];
        memset(bar, ' ', sizeof bar);
        memset(bar, '=', (size_t)(done * BAR_WIDTH / progress.runs));
        text_add(&line, "[%.*s] %" PRIu64 "/%" PRIu64, BAR_WIDTH, bar, done, progress.runs);
    } else {
        text_add(&line, "...");
    }
    if (done)
        add_time_left(&line, done);

    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    shared->progress = true;
    fprintf(stderr, CLI_ERASE_LINE "%.*s", window.ws_col - 1, line.bytes);
}

void status_enter(const char *phase, uint64_t runs)
{
    snprintf(shared->phase, sizeof shared->phase, "%s", phase);
    shared->advice[0] = '\0';
    progress.runs = runs;
    progress.entered_ns = lapwing_now_ns();
    if (progress.wanted)
        draw(0);
}

void status_progress(uint64_t runs_done)
{
    if (progress.wanted && runs_done <= progress.runs &&
        lapwing_now_ns() - progress.drawn_ns >= REDRAW_NS)
        draw(runs_done);
}

void status_advise(const char *advice)
{
    snprintf(shared->advice, sizeof shared->advice, "%s", advice);
}

void status_advise_also(const char *advice)
{
    size_t used = strlen(shared->advice);
    snprintf(shared->advice + used, sizeof shared->advice - used, "\n%s", advice);
}

void status_measured(void)
{
    shared->measured = true;
}

void status_set_error(const char *format, ...)
{
    if (shared->error[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(shared->error, sizeof shared->error, format, arguments);
    va_end(arguments);
}

void status_finish(void)
{
    shared->phase[0] = '\0';
    shared->advice[0] = '\0';
    shared->finished = true;
}
