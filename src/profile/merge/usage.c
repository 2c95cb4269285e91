#include "profile/merge/usage.h"

#include <math.h>
#include <stdlib.h>

/* How far a process's RSS may yet rise after its exit handler has read it. */
#define EXIT_GROWTH_BYTES (4.0 * 1024 * 1024)

/* Whether a launcher's figures stand for this process and its descendants. One that was killed
 * knows less than a process that went on to measure itself. */
static bool is_watched(const struct lw_process_notes *notes)
{
    return notes->is_launched || (notes->command.readings && !notes->has_usage);
}

struct coverage {
    double total, reached;
    bool has_begun;
};

/* The time in which any of them ran: ranks overlap, and appended runs leave gaps. The hosts of a
 * job may not agree on the time, so there it is the longest of any host. */
static double wall_ns(struct lw_builder *builder, bool watched_only)
{
    const struct lapwing_profile *profile = builder->profile;
    struct coverage *hosts = calloc(profile->strings->count + 1, sizeof *hosts);
    builder->out_of_memory |= !hosts;
    bool is_job = false;
    for (size_t i = 0; i < profile->process_count; i++)
        is_job |= profile->processes[i].rank >= 0;
    double longest = NAN;
    for (size_t i = 0; hosts && i < profile->process_count; i++) {
        const struct lw_process_notes *notes = &builder->process_notes[i];
        double started = profile->processes[i].started_ns;
        double ended =
            watched_only ? started + (double)notes->command.wall_ns : notes->family_ended_ns;
        if ((watched_only && !is_watched(notes)) || isnan(ended))
            continue;
        if (notes->is_written) { /* A date as a double is good only to 256 ns. */
            started = (double)(int64_t)((uint64_t)notes->written_from_ns -
                                        (uint64_t)profile->timeline.origin_wall_ns);
            ended = started + notes->written_ns;
        } else {
            started -= (double)profile->timeline.origin_wall_ns;
            ended -= (double)profile->timeline.origin_wall_ns;
        }
        struct coverage *host = &hosts[is_job ? lw_strings_id(profile->processes[i].host) : 0];
        host->reached = host->has_begun ? host->reached : started;
        host->has_begun = true;
        host->total += fmax(ended - fmax(started, host->reached), 0);
        host->reached = fmax(host->reached, ended);
        longest = fmax(longest, host->total);
    }
    free(hosts);
    return longest;
}

/* At the end a launcher learns the kernel's mark for the largest process of the tree, which counts
 * Lapwing's pages and forgets what a reset erased. The recordings correct both. */
static double peak_rss(const struct lw_builder *builder)
{
    const struct lw_process_tree *tree = &builder->profile->tree;
    double recorded = tree->member_count ? tree->members[0].peak_rss : NAN;
    double launcher_mark = NAN;
    size_t largest = 0;
    const struct lw_process_notes *all = builder->process_notes;
    for (size_t i = 0; i < builder->profile->process_count; i++) {
        recorded = fmax(recorded, all[i].peak_rss);
        if (all[i].is_launched && all[i].command.kernel_peak_rss >= 0)
            launcher_mark = fmax(launcher_mark, (double)all[i].command.kernel_peak_rss);
        if (isnan(all[largest].kernel_peak_rss) ||
            all[i].kernel_peak_rss > all[largest].kernel_peak_rss)
            largest = i;
    }
    double unseen = launcher_mark - all[largest].kernel_peak_rss;
    if (unseen <= 0)
        return recorded;
    if (!all[largest].has_usage || unseen <= EXIT_GROWTH_BYTES)
        launcher_mark -= builder->profile->processes[largest].recording_bytes;
    return fmax(recorded, launcher_mark);
}

static struct lw_figure figure(double value, const char *unknown)
{
    return isfinite(value) && value >= 0 ? (struct lw_figure){value, NULL}
                                         : (struct lw_figure){NAN, unknown};
}

/* Scans alone give only the private pages, which is too little to call a figure. */
static struct lw_figure peak_pss(const struct lw_builder *builder)
{
    const struct lapwing_profile *profile = builder->profile;
    const char *unknown = "PSS was not sampled";
    double peak = NAN;
    double least = 0;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct lw_command_totals *command = &builder->process_notes[i].command;
        least = fmax(least, (double)command->peak_pss);
        if (command->pss_readings)
            peak = 0;
        else if (command->flags & LW_COMMAND_UNLISTED)
            unknown = "the kernel does not list a process's children";
        else if ((command->flags & (LW_COMMAND_ENDED | LW_COMMAND_PSS_OFF |
                                    LW_COMMAND_PSS_DENIED)) == LW_COMMAND_ENDED)
            unknown = "the command ended before its PSS was sampled";
    }
    for (size_t i = 0; i < profile->phase_count; i++)
        peak =
            fmax(peak, fmax(profile->phases[i].pss.peak.value, profile->phases[i].pss.end.value));
    return figure(isnan(peak) ? NAN : fmax(peak, least), unknown);
}

static void add(struct lw_figure *total, int64_t more, const char *unknown)
{
    if (!total->unknown)
        *total = figure(more < 0 ? NAN : total->value + (double)more, unknown);
}

static void add_work(struct lw_usage *usage, const struct lw_command_totals *command)
{
    const char *damaged = "the recording is damaged";
    add(&usage->user_ns, command->user_ns, damaged);
    add(&usage->system_ns, command->system_ns, damaged);
    add(&usage->minor_faults, command->minor_faults, damaged);
    add(&usage->major_faults, command->major_faults, damaged);
    add(&usage->read_bytes, command->read_bytes, damaged);
    add(&usage->written_bytes, command->written_bytes, damaged);
    bool ended = command->flags & LW_COMMAND_ENDED;
    const char *unended = "it is known only once the command is seen to end";
    add(&usage->voluntary_switches, ended ? command->voluntary_switches : -1, unended);
    add(&usage->involuntary_switches, ended ? command->involuntary_switches : -1, unended);
}

/* Throttling is counted for a whole cgroup, which commands that overlap may share. */
static struct lw_figure throttled_ns(const struct lw_builder *builder)
{
    double earlier = 0, overlapping = 0, reached = -INFINITY;
    for (size_t i = 0; i < builder->profile->process_count; i++) {
        const struct lw_command_totals *command = &builder->process_notes[i].command;
        double started = builder->profile->processes[i].started_ns;
        if (!is_watched(&builder->process_notes[i]))
            continue;
        if (command->throttled_ns < 0)
            return figure(NAN, "the cgroup's CPU counters cannot be read");
        if (started >= reached) {
            earlier += overlapping;
            overlapping = 0;
        }
        overlapping = fmax(overlapping, (double)command->throttled_ns);
        reached = fmax(reached, started + (double)command->wall_ns);
    }
    return figure(earlier + overlapping, NULL);
}

/* Returns whether any launcher's figures count. */
static bool total_work(const struct lw_builder *builder, struct lw_usage *usage)
{
    bool watched = false;
    *usage = (struct lw_usage){.throttled_ns = throttled_ns(builder)};
    for (size_t i = 0; i < builder->profile->process_count; i++) {
        if (is_watched(&builder->process_notes[i])) {
            add_work(usage, &builder->process_notes[i].command);
            watched = true;
        }
    }
    if (!watched)
        usage->user_ns = usage->system_ns = usage->throttled_ns = usage->voluntary_switches =
            usage->involuntary_switches = usage->minor_faults = usage->major_faults =
                usage->read_bytes = usage->written_bytes =
                    figure(NAN, "only `lapwing run` and `bench` measure it");
    return watched;
}

/* A launcher's figures stand for the processes under it, however those ended. */
static void mark_inexact(const struct lw_builder *builder, struct lw_usage *usage, bool watched)
{
    const struct lapwing_profile *profile = builder->profile;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct lw_process_notes *notes = &builder->process_notes[i];
        usage->pss_is_estimated |= (notes->command.flags & LW_COMMAND_PSS_ESTIMATED) != 0;
        if (watched && !is_watched(notes))
            continue;
        usage->wall_is_lower_bound |=
            profile->processes[i].wall_is_lower_bound || (!watched && notes->lacks_founder) ||
            (watched && !notes->is_launched && profile->processes[i].state != LW_PROCESS_RUNNING);
        usage->cpu_is_lower_bound |= (notes->command.flags & LW_COMMAND_WORK_DROPPED) != 0;
    }
    for (size_t i = 0; i < profile->phase_count; i++)
        usage->pss_is_estimated |= profile->phases[i].pss_is_estimated;
}

void lw_finish_usage(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_usage *usage = &profile->usage;
    bool running = false;
    double own_cpu = profile->process_count ? 0 : NAN;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct lw_process_notes *notes = &builder->process_notes[i];
        running |= profile->processes[i].state == LW_PROCESS_RUNNING;
        own_cpu += notes->has_usage ? notes->cpu_ns : NAN;
    }
    const char *unknown = "nothing was recorded";
    if (profile->process_count)
        unknown = running
                      ? "it is known when the program ends"
                      : "a process ended without exit handlers; `lapwing run` measures those too";
    if (builder->has_written_file)
        unknown = "a trace does not give it";
    bool watched = total_work(builder, usage);
    mark_inexact(builder, usage, watched);
    double cpu = watched ? usage->user_ns.value + usage->system_ns.value : own_cpu;
    double wall = wall_ns(builder, watched);
    profile->started_ns = profile->process_count ? profile->processes[0].started_ns : NAN;
    usage->wall_ns = figure(wall, unknown);
    usage->cpu_cores = figure(cpu / wall, unknown);
    if (!usage->cpu_cores.unknown && wall < builder->least_cpu_interval_ns)
        usage->cpu_cores = figure(NAN, "the run was too short for the system's CPU clock");
    usage->peak_pss = peak_pss(builder);
    if (isnan(cpu))
        usage->peak_rss = figure(NAN, unknown);
    else
        usage->peak_rss = figure(peak_rss(builder),
                                 watched ? "the command ended before it was sampled, and stayed "
                                           "below the size that it inherited from lapwing"
                                         : "the system gave no memory figures");
}
