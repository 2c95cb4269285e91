/* The scopes that threads were in when they were read, or died. */
#include "render/sections/sections.h"

#include <inttypes.h>

enum {
    MOST_OPEN_STACKS = 8
};

static void print_open_stack(struct lw_report *report, const struct lw_open_stack *stack)
{
    struct lw_page *page = &report->page;
    lw_page_begin_item(page);
    page->indent = 2;
    if (stack->thread_name && *stack->thread_name)
        lw_page_term(page, stack->thread_name);
    lw_page_style(page, LW_STYLE_FAINT);
    const struct lw_process *process = &report->profile->processes[stack->process];
    if (report->profile->process_count > 1) {
        if (process->rank >= 0)
            lw_page_termf(page, "(rank %" PRId64 ", pid %" PRId64 ",", process->rank, process->pid);
        else
            lw_page_termf(page, "(pid %" PRId64 ",", process->pid);
        lw_page_termf(page, "thread %" PRId64 "):", stack->thread_id);
    } else {
        lw_page_termf(page, "(thread %" PRId64 "):", stack->thread_id);
    }
    lw_page_style(page, LW_STYLE_PLAIN);
    lw_print_path(report, stack->scope);
    if (stack->elapsed_ns > 0) {
        lw_page_put(page, ",");
        lw_page_termf(page, "for ≥%s", lw_units_time(stack->elapsed_ns).text);
    }
    lw_page_end_line(page);
}

/* Lists up to `most` threads of the processes that are running, or of the others. */
static size_t print_stacks_of(struct lw_report *report, bool running, size_t most)
{
    const struct lapwing_profile *profile = report->profile;
    size_t shown = 0;
    for (size_t i = 0; i < profile->open_stack_count && shown < most; i++) {
        const struct lw_open_stack *stack = &profile->open_stacks[i];
        if ((profile->processes[stack->process].state == LW_PROCESS_RUNNING) == running) {
            print_open_stack(report, stack);
            shown++;
        }
    }
    return shown;
}

void lw_print_open_stacks(struct lw_report *report)
{
    size_t count = report->profile->open_stack_count;
    size_t shown = lw_report_listed(report, count, MOST_OPEN_STACKS);
    if (count > 0)
        lw_print_heading(&report->page, "Open scopes");
    size_t alive = print_stacks_of(report, true, shown);
    if (alive > 0 && alive < shown)
        lw_print_heading(&report->page, "Open when their process ended");
    print_stacks_of(report, false, shown - alive);
    lw_print_more(&report->page, count - shown);
}
