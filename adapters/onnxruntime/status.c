#include "status.h"

#include "bench_status.h"

#include <lapwing/base.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
    int64_t drawn_ns;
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

static void draw(uint64_t done)
{
    shared->progress = true;
    progress.drawn_ns = lapwing_now_ns();
    if (progress.runs <= 1) {
        fprintf(stderr, CLI_ERASE_LINE "%s ...", shared->phase);
        return;
    }
    char bar[BAR_WIDTH];
    memset(bar, ' ', sizeof bar);
    memset(bar, '=', (size_t)(done * BAR_WIDTH / progress.runs));
    fprintf(stderr, CLI_ERASE_LINE "%-7s [%.*s] %" PRIu64 "/%" PRIu64, shared->phase, BAR_WIDTH,
            bar, done, progress.runs);
}

void status_enter(const char *phase, uint64_t runs)
{
    snprintf(shared->phase, sizeof shared->phase, "%s", phase);
    shared->advice[0] = '\0';
    progress.runs = runs;
    if (progress.wanted)
        draw(0);
}

void status_progress(uint64_t runs_done)
{
    if (progress.wanted && lapwing_now_ns() - progress.drawn_ns >= REDRAW_NS)
        draw(runs_done);
}

void status_advise(const char *advice)
{
    snprintf(shared->advice, sizeof shared->advice, "%s", advice);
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
