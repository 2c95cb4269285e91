#include "api/slow_log.h"

#include "format/name.h"
#include "os/os.h"
#include "record/store.h"
#include "render/document/display.h"
#include "render/document/units.h"
#include "text/secrets.h"

#include <errno.h>

enum {
    DEFAULT_PER_SECOND = 10,
    NS_PER_SECOND = 1000000000,
    NAME_COLUMNS = 200
};

/* Standard error often ends up in a public log. */
static void write_without_secrets(struct lw_buffer *out, const char *text, int columns)
{
    char shown[LW_CUT_NAME_BYTES];
    size_t length = lw_text_kept_length(text, sizeof shown - 1);
    memcpy(shown, text, length);
    shown[length] = '\0';
    lw_hide_secrets(shown, length);
    lw_display_write(out, shown, columns, LW_NO_FOCUS);
}

static void print_line(void *unused, const lapwing_slow_call *call)
{
    (void)unused;
    struct lw_buffer out;
    lw_buffer_init(&out, stderr);
    const char *const texts[] = {"lapwing: ", call->set, *call->set ? "/" : "", call->name};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        write_without_secrets(&out, texts[i], NAME_COLUMNS);
    char figures[200];
    snprintf(figures, sizeof figures, " took %s, over its %s threshold%s",
             lw_units_time((double)call->duration_ns).text,
             lw_units_time((double)call->threshold_ns).text, *call->info ? ": " : "");
    lw_write_text(&out, figures);
    write_without_secrets(&out, call->info, 4 * LAPWING_INFO_LIMIT);
    if (call->suppressed) {
        snprintf(figures, sizeof figures, " (and %s more slow %s)",
                 lw_units_count(call->suppressed).text, call->suppressed == 1 ? "call" : "calls");
        lw_write_text(&out, figures);
    }
    lw_write_char(&out, '\n');
    lw_buffer_finish(&out);
}

/* Written under the store lock. `next_ns` is when the allowance next has a report in it. */
static struct {
    lapwing_slow_callback callback;
    void *context;
    int64_t per_second, next_ns;
    uint64_t suppressed;
} slow_log = {.callback = print_line, .per_second = DEFAULT_PER_SECOND};

static LW_THREAD_LOCAL bool reporting;

void lapwing_slow_log_set(lapwing_slow_callback callback, void *context, uint32_t per_second)
{
    lw_store_lock();
    slow_log.callback = callback ? callback : print_line;
    slow_log.context = context;
    slow_log.per_second = per_second ? per_second : DEFAULT_PER_SECOND;
    LW_STORE(slow_log.next_ns, 0);
    lw_store_unlock();
}

/* Gives the callback, or null if the allowance is spent. */
static lapwing_slow_callback take_turn(void **context)
{
    int64_t now = lw_os_monotonic_ns();
    if (now < LW_LOAD(slow_log.next_ns))
        return NULL;
    lw_store_lock();
    lapwing_slow_callback callback = now < slow_log.next_ns ? NULL : slow_log.callback;
    if (callback) {
        int64_t step = NS_PER_SECOND / slow_log.per_second;
        int64_t full_allowance = now - step * (slow_log.per_second - 1);
        bool is_full = !slow_log.next_ns || slow_log.next_ns < full_allowance;
        LW_STORE(slow_log.next_ns, (is_full ? full_allowance : slow_log.next_ns) + step);
        *context = slow_log.context;
    }
    lw_store_unlock();
    return callback;
}

void lw_slow_log_report(lapwing_slow_call *call)
{
    void *context = NULL;
    lapwing_slow_callback callback = LW_OWN(reporting) ? NULL : take_turn(&context);
    if (!callback) {
        __atomic_fetch_add(&slow_log.suppressed, 1, __ATOMIC_RELAXED);
        return;
    }
    call->suppressed = __atomic_exchange_n(&slow_log.suppressed, 0, __ATOMIC_RELAXED);
    int saved_errno = errno;
    LW_OWN(reporting) = true;
    callback(context, call);
    LW_OWN(reporting) = false;
    errno = saved_errno;
}
