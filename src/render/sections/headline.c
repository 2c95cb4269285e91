/* The report's first line: the one thing that its reader most needs to know. */
#include "render/sections/sections.h"

#include "render/document/units.h"

#include <inttypes.h>
#include <math.h>

/* By Linux's numbers, wherever the recording is read. */
static const char *signal_name(int number)
{
    static const char *const names[] = {
        [1] = "SIGHUP",   [2] = "SIGINT",   [3] = "SIGQUIT",  [4] = "SIGILL",   [5] = "SIGTRAP",
        [6] = "SIGABRT",  [7] = "SIGBUS",   [8] = "SIGFPE",   [9] = "SIGKILL",  [10] = "SIGUSR1",
        [11] = "SIGSEGV", [12] = "SIGUSR2", [13] = "SIGPIPE", [14] = "SIGALRM", [15] = "SIGTERM",
        [24] = "SIGXCPU", [25] = "SIGXFSZ", [31] = "SIGSYS"};
    return (size_t)number < sizeof names / sizeof *names ? names[number] : NULL;
}

/* Where a process was: the first of its threads that had a scope open, and how many had. */
struct whereabouts {
    const struct lw_open_stack *stack;
    size_t threads;
};

static struct whereabouts locate(const struct lapwing_profile *profile, size_t process)
{
    struct whereabouts where = {0};
    for (size_t i = 0; i < profile->open_stack_count; i++) {
        if (profile->open_stacks[i].process == process && where.threads++ == 0)
            where.stack = &profile->open_stacks[i];
    }
    return where;
}

/* 0 for a process that did not fail. One that can say where it was outranks the shell around it. */
static int severity(const struct lapwing_profile *profile, size_t index, bool is_first)
{
    const struct lw_process *process = &profile->processes[index];
    bool vanished = process->state == LW_PROCESS_VANISHED && process->exit_status < 0;
    int rank = process->state == LW_PROCESS_KILLED ? 3 : process->exit_status > 0 ? 2 : vanished;
    if (rank > 0 && locate(profile, index).stack)
        return rank + 3;
    /* A worker normally ends with _exit or exec, or its pool kills it. */
    return !is_first && process->out_of_memory == LW_PROCESS_OOM_UNSEEN ? 0 : rank;
}

/* Of those from `from` up to `to`, which are one run. */
static const struct lw_process *worst_process(const struct lapwing_profile *profile, size_t from,
                                              size_t to)
{
    const struct lw_process *worst = NULL;
    int highest = 0;
    for (size_t i = from; i < to; i++) {
        int rank = severity(profile, i, i == from);
        if (rank > highest) {
            highest = rank;
            worst = &profile->processes[i];
        }
    }
    return worst;
}

/* A folder holds several runs when a service is restarted into it, or with `run --append`. */
struct failures {
    const struct lw_process *latest;  /* The worst of the latest run, or null. */
    const struct lw_process *earlier; /* That of the last run before it to fail. */
    size_t earlier_runs;              /* Those that failed. */
};

static struct failures find_failures(const struct lapwing_profile *profile)
{
    struct failures found = {0};
    size_t from = 0;
    for (size_t run = 1; run < profile->repeats.count; run++) {
        size_t to = from;
        while (to < profile->process_count &&
               profile->processes[to].started_ns < profile->repeats.list[run].started_ns)
            to++;
        const struct lw_process *worst = worst_process(profile, from, to);
        found.earlier = worst ? worst : found.earlier;
        found.earlier_runs += worst != NULL;
        from = to;
    }
    found.latest = worst_process(profile, from, profile->process_count);
    return found;
}

static const struct lw_phase *failed_phase(const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->phase_count; i++) {
        if (profile->phases[i].failed)
            return &profile->phases[i];
    }
    return NULL;
}

static void print_fate(struct lw_report *report, const struct lw_process *process)
{
    struct lw_page *page = &report->page;
    if (process->rank >= 0)
        lw_page_termf(page, "Rank %" PRId64, process->rank);
    else if (report->profile->process_count > 1)
        lw_page_termf(page, "Process %" PRId64, process->pid);
    else
        lw_page_words(page, "The process");

    if (process->out_of_memory == LW_PROCESS_OOM_YES) {
        lw_page_words(page, "was killed by the OOM killer");
    } else if (process->state == LW_PROCESS_KILLED) {
        lw_page_words(page, "was killed by");
        if (signal_name(process->signal))
            lw_page_term(page, signal_name(process->signal));
        else
            lw_page_termf(page, "signal %d", process->signal);
    } else if (process->exit_status > 0) {
        lw_page_words(page, "failed with");
        lw_page_termf(page, "exit status %d", process->exit_status);
    } else if (!process->clock) {
        lw_page_words(page, "was not seen to end");
    } else {
        lw_page_words(page, "ended abruptly (a signal, _exit or exec)");
    }
    if (process->out_of_memory == LW_PROCESS_OOM_PROBABLY)
        lw_page_words(page, "(probably the OOM killer)");
}

static void print_failed_process(struct lw_report *report, const struct lw_process *process)
{
    struct lw_page *page = &report->page;
    struct whereabouts where =
        locate(report->profile, (size_t)(process - report->profile->processes));
    const struct lw_phase *phase = failed_phase(report->profile);
    print_fate(report, process);
    if (where.stack) {
        lw_page_words(page, "in");
        lw_print_path(report, where.stack->scope);
    } else if (phase) {
        lw_page_words(page, "after phase");
        lw_page_term(page, phase->name);
        lw_page_words(page, "failed");
    }
    if (where.threads > 1) {
        lw_page_put(page, ",");
        lw_page_words(page, "with scopes open on");
        lw_page_termf(page, "%zu other thread%s", where.threads - 1, lw_plural(where.threads - 1));
    }
}

static void print_failed_phase(struct lw_page *page, const struct lw_phase *phase)
{
    lw_page_words(page, "Phase");
    lw_page_term(page, phase->name);
    lw_page_words(page, "failed");
    if (phase->runs > 0)
        lw_page_termf(page, "after %s run%s", lw_units_count(phase->runs).text,
                      lw_plural(phase->runs));
}

static void print_earlier_failures(struct lw_report *report, struct failures failures)
{
    struct lw_page *page = &report->page;
    lw_page_style(page, LW_STYLE_WARNING);
    if (failures.earlier_runs == 1)
        lw_page_words(page, "An earlier run failed:");
    else
        lw_page_termf(
            page, "%s earlier runs failed. The last:", lw_units_count(failures.earlier_runs).text);
    print_failed_process(report, failures.earlier);
    lw_page_put(page, ".");
    lw_page_end_line(page);
}

static bool print_failure(struct lw_report *report, const struct lw_process *process)
{
    const struct lw_phase *phase = failed_phase(report->profile);
    if (!process && !phase)
        return false;
    lw_page_style(&report->page, LW_STYLE_FAILURE);
    if (process)
        print_failed_process(report, process);
    else
        print_failed_phase(&report->page, phase);
    lw_print_awaited_ranks(report);
    return true;
}

static bool print_benchmark(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    for (size_t i = 0; i < report->profile->phase_count; i++) {
        const struct lw_phase *phase = &report->profile->phases[i];
        if (strcmp(phase->name, "execute") != 0 || isnan(phase->time.p50))
            continue;
        lw_page_words(page, phase->runs > 1 ? "execute takes" : "execute took");
        lw_page_term(page, lw_units_time(phase->time.p50).text);
        if (phase->runs > 1) {
            lw_page_put(page, ",");
            lw_page_words(page, "the median of");
            lw_page_termf(page, "%s runs", lw_units_count(phase->runs).text);
        }
        return true;
    }
    return false;
}

static bool print_most_self_time(struct lw_page *page, const struct lw_part *part, const char *verb)
{
    const struct lw_cost *cost = &part->view->costs.names[0];
    if (part->profile->flat_count == 0 || cost->self_ns <= 0)
        return false;
    const char *mark = cost->scope->self_estimated ? "~" : cost->scope->open > 0 ? "≥" : "";
    lw_page_term(page, cost->scope->name);
    lw_page_words(page, verb);
    lw_page_termf(page, "%s%s,", mark, lw_units_time(cost->self_ns).text);
    lw_page_term(page, lw_units_share(lw_costs_share(&part->view->costs, cost->self_ns)).text);
    lw_page_words(page, "of");
    lw_page_words(page, lw_part_owner(part));
    lw_page_words(page, "time in scopes");
    return true;
}

/* One long call with nothing inside, beside busy workers, is most likely a wait for them. */
static bool seems_to_wait(const struct lw_part *waiter, const struct lw_part *workers)
{
    const struct lw_cost *cost = &waiter->view->costs.names[0];
    return cost->scope->time.count + cost->scope->open <= waiter->threads &&
           cost->self_ns >= cost->total_ns * (1 - 1e-9) && workers->profile->flat_count > 0 &&
           workers->view->costs.names[0].self_ns > 0 &&
           workers->view->costs.whole_ns >= cost->self_ns / 2;
}

static bool print_costliest(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    struct lw_parts parts = lw_view_parts(&report->view, report->profile);
    const struct lw_part *lead = &parts.list[report->profile->sides.workers_lead];
    if (!print_most_self_time(page, lead, "has the most self time:"))
        return false;
    if (lead->side == LW_MAIN && seems_to_wait(lead, &parts.list[LW_WORKERS])) {
        lw_page_put(page, ".");
        lw_page_words(page, "Meanwhile,");
        print_most_self_time(page, &parts.list[LW_WORKERS], "took");
    }
    return true;
}

/* A trace's async events are stats, and may be all that it has. */
static bool print_costliest_span(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    const struct lw_stat *best = NULL;
    for (size_t i = 0; i < profile->stat_count; i++) {
        const struct lw_stat *stat = &profile->stats[i];
        if (!stat->of_values && stat->summary.total > (best ? best->summary.total : 0))
            best = stat;
    }
    if (!best || !lw_profile_is_imported(profile))
        return false;
    struct lw_page *page = &report->page;
    lw_page_term(page, best->name);
    lw_page_words(page, "took the most time:");
    lw_page_term(page, lw_units_time(best->summary.total).text);
    lw_page_termf(page, "in %s span%s", lw_units_count(best->summary.count).text,
                  lw_plural(best->summary.count));
    return true;
}

static void print_usage_alone(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    const struct lw_usage *usage = &report->profile->usage;
    if (isnan(usage->wall_ns.value)) {
        lw_page_words(page, "Nothing has been timed");
        return;
    }
    lw_page_termf(
        page, "%s %s", lw_profile_is_imported(report->profile) ? "The trace covers" : "Ran for",
        lw_units_marked(usage->wall_is_lower_bound, "≥", lw_units_time(usage->wall_ns.value)).text);
    if (!isnan(usage->cpu_cores.value))
        lw_page_termf(
            page, "on %s cores",
            lw_units_marked(usage->cpu_is_lower_bound, "≥", lw_units_cores(usage->cpu_cores.value))
                .text);
    if (!isnan(usage->peak_rss.value)) {
        lw_page_put(page, ",");
        lw_page_words(page, "with a peak RSS of");
        bool is_least = usage->wall_is_lower_bound || usage->cpu_is_lower_bound;
        lw_page_term(page,
                     lw_units_marked(is_least, "≥", lw_units_bytes(usage->peak_rss.value)).text);
    }
}

/* Returns false if a loop's steps or the stacks are all that there is to say. */
static bool print_finding(struct lw_report *report)
{
    if (print_benchmark(report) || lw_print_device_finding(report))
        return true;
    if (report->profile->training.steps)
        return false;
    if (print_costliest(report) || print_costliest_span(report))
        return true;
    if (lw_has_stack_finding(report->profile))
        return false;
    print_usage_alone(report);
    return true;
}

void lw_print_headline(struct lw_report *report)
{
    lw_page_style(&report->page, LW_STYLE_STRONG);
    struct failures failures = find_failures(report->profile);
    bool failed = print_failure(report, failures.latest),
         has_trials = report->profile->trial_count > 0;
    bool has_straggler = !failed && !has_trials && lw_print_straggler(report);
    if (failed || has_straggler || (!has_trials && print_finding(report))) {
        lw_page_put(&report->page, ".");
        lw_page_end_line(&report->page);
    }
    lw_print_verdicts(report);
    /* The runs of a benchmark's models would pass for a loop of inference. */
    if (!has_trials || report->profile->training.ends_with != LW_STEP_ENDS_WITH_FORWARD)
        lw_print_training(report, has_straggler);
    lw_print_stack_finding(report);
    if (failures.earlier)
        print_earlier_failures(report, failures);
}
