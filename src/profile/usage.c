/* The whole recording's wall time, CPU and peak memory. Needs the processes in order. */
#include "profile/builder.h"

#include <math.h>

/* How far a process's RSS may yet rise after its exit handler has read it. */
#define EXIT_GROWTH_BYTES (4.0 * 1024 * 1024)

/* The time in which any of them ran: ranks overlap, and appended runs leave gaps. */
static double wall_ns(const struct lw_builder *builder, bool launched_only)
{
    double total = NAN;
    double reached = -INFINITY;
    for (size_t i = 0; i < builder->profile->process_count; i++) {
        const struct lw_process_notes *notes = &builder->process_notes[i];
        if ((launched_only && !notes->is_launched) || isnan(notes->ended_ns))
            continue;
        double from = fmax(builder->profile->processes[i].started_ns, reached);
        total = fmax(total, 0) + fmax(notes->ended_ns - from, 0);
        reached = fmax(reached, notes->ended_ns);
    }
    return total;
}

/* A launcher learns only the kernel's mark for the largest process of the tree, which counts
 * Lapwing's pages and forgets what a reset erased. The recordings correct both. */
static double peak_rss(const struct lw_builder *builder)
{
    double recorded = NAN;
    double launcher_mark = NAN;
    size_t largest = 0;
    const struct lw_process_notes *all = builder->process_notes;
    for (size_t i = 0; i < builder->profile->process_count; i++) {
        recorded = fmax(recorded, all[i].peak_rss);
        if (all[i].is_launched)
            launcher_mark = fmax(launcher_mark, all[i].tree_kernel_peak_rss);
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

void lw_finish_usage(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    bool launched = false;
    bool running = false;
    double launched_cpu = 0;
    double own_cpu = profile->process_count ? 0 : NAN;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct lw_process_notes *notes = &builder->process_notes[i];
        launched |= notes->is_launched;
        running |= profile->processes[i].state == LW_PROCESS_RUNNING;
        launched_cpu += notes->tree_cpu_ns;
        own_cpu += notes->has_usage ? notes->cpu_ns : NAN;
    }
    const char *unknown = "nothing was recorded";
    if (profile->process_count)
        unknown = running
                      ? "it is known when the program ends"
                      : "a process ended without exit handlers; `lapwing run` measures those too";
    double cpu = launched ? launched_cpu : own_cpu;
    double wall = wall_ns(builder, launched);
    profile->started_ns = profile->process_count ? profile->processes[0].started_ns : NAN;
    profile->usage = (struct lw_usage){
        .wall_ns = figure(wall, unknown),
        .cpu_cores = figure(cpu / wall, unknown),
        .peak_rss = isnan(cpu) ? figure(NAN, unknown)
                               : figure(peak_rss(builder), "the system gave no memory figures"),
        .peak_pss = figure(NAN, "PSS was not sampled")};
}
