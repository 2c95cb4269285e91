#include "os/os.h"
#include "os/windows/win32.h"

#include <process.h>
#include <stdlib.h>

struct lw_os_ticker {
    HANDLE thread, stopping;
    int64_t interval_ns;
    void (*tick)(void *context);
    void *context;
};

static unsigned WINAPI run_ticker(void *argument)
{
    struct lw_os_ticker *ticker = argument;
    int64_t due = lw_os_monotonic_ns() + ticker->interval_ns;
    while (lw_win32_wait_until(due, ticker->stopping) &&
           WaitForSingleObject(ticker->stopping, 0) == WAIT_TIMEOUT) {
        ticker->tick(ticker->context);
        /* Ticks that were missed are skipped, not made up. */
        due += ((lw_os_monotonic_ns() - due) / ticker->interval_ns + 1) * ticker->interval_ns;
    }
    return 0;
}

struct lw_os_ticker *lw_os_ticker_start(int64_t interval_ns, void (*tick)(void *context),
                                        void *context)
{
    LW_KEEP_LAST_ERROR;
    struct lw_os_ticker *ticker = malloc(sizeof *ticker);
    if (!ticker)
        return NULL;
    *ticker = (struct lw_os_ticker){.stopping = CreateEventW(NULL, TRUE, FALSE, NULL),
                                    .interval_ns = interval_ns,
                                    .tick = tick,
                                    .context = context};
    if (ticker->stopping) {
        ticker->thread = (HANDLE)_beginthreadex(NULL, 0, run_ticker, ticker, 0, NULL);
        if (ticker->thread)
            return ticker;
        CloseHandle(ticker->stopping);
    }
    free(ticker);
    return NULL;
}

void lw_os_ticker_set_interval(struct lw_os_ticker *ticker, int64_t interval_ns)
{
    ticker->interval_ns = interval_ns;
}

int64_t lw_os_ticker_cpu_ns(const struct lw_os_ticker *ticker)
{
    return lw_win32_thread_cpu_ns(ticker->thread);
}

void lw_os_ticker_stop(struct lw_os_ticker *ticker)
{
    LW_KEEP_LAST_ERROR;
    SetEvent(ticker->stopping);
    WaitForSingleObject(ticker->thread, INFINITE);
    CloseHandle(ticker->thread);
    CloseHandle(ticker->stopping);
    free(ticker);
}
