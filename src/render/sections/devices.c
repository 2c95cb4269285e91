/* The tables of traced GPUs, and of their longest idle gaps. */
#include "render/sections/sections.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_DEVICES = 8,
    MOST_GAPS = 4,
    MOST_GAPS_ON_A_PAGE = 10,
    LONGEST_PATH = 120 /* In bytes, of the names that say where the host was. */
};

/* Of a gap. A scope that took less of it does not explain it. */
#define SMALLEST_TELLING_SHARE 0.1

struct label {
    char text[48];
};

static struct label label_of(const struct lapwing_profile *profile, const struct lw_device *device)
{
    const struct lw_process *process = &profile->processes[device->process];
    char owner[32] = "";
    if (process->rank >= 0)
        snprintf(owner, sizeof owner, "rank %" PRId64 " ", process->rank);
    else if (profile->devices[0].process != profile->devices[profile->device_count - 1].process)
        snprintf(owner, sizeof owner, "pid %" PRId64 " ", process->pid);
    struct label label;
    snprintf(label.text, sizeof label.text, "%sGPU %" PRId32, owner, device->index);
    return label;
}

enum {
    BUSY,
    SHARE,
    COMPUTE,
    COPIES,
    COMMUNICATION,
    HIDDEN,
    DEVICE_COLUMNS
};

static void fill_device(struct lw_cell *cells, const struct lw_device *device, bool communicates)
{
    cells[BUSY].figure = lw_units_time(device->busy_ns);
    if (device->window_ns > 0)
        cells[SHARE].figure = lw_units_share(device->busy_ns / device->window_ns);
    cells[COMPUTE].figure = lw_units_time(device->compute_ns);
    cells[COPIES].figure = lw_units_time(device->copy_ns);
    if (communicates)
        cells[COMMUNICATION].figure = lw_units_time(device->communication_ns);
    if (device->communication_ns > 0)
        cells[HIDDEN].figure = lw_units_share(device->hidden_ns / device->communication_ns);
}

struct lw_device lw_mean_device(const struct lapwing_profile *profile)
{
    struct lw_device mean = {0};
    for (const struct lw_figure_spec *spec = lw_device_figures; spec->key; spec++) {
        double sum = 0;
        for (size_t i = 0; i < profile->device_count; i++)
            sum += lw_figure_of(spec, &profile->devices[i]).value;
        sum /= (double)profile->device_count;
        memcpy((char *)&mean + spec->offset, &sum, sizeof sum);
    }
    return mean;
}

/* The devices with the least and the most busy time, compute and communication. */
struct extremes {
    size_t least[3], most[3];
};

static struct extremes find_extremes(const struct lapwing_profile *profile)
{
    struct extremes found = {0};
    double least[3] = {INFINITY, INFINITY, INFINITY}, most[3] = {0};
    for (size_t i = 0; i < profile->device_count; i++) {
        const struct lw_device *device = &profile->devices[i];
        const double times[] = {device->busy_ns, device->compute_ns, device->communication_ns};
        for (size_t kind = 0; kind < sizeof times / sizeof *times; kind++) {
            found.least[kind] = times[kind] < least[kind] ? i : found.least[kind];
            found.most[kind] = times[kind] > most[kind] ? i : found.most[kind];
            least[kind] = fmin(least[kind], times[kind]);
            most[kind] = fmax(most[kind], times[kind]);
        }
    }
    return found;
}

static bool is_extreme(const struct extremes *extremes, size_t device)
{
    for (size_t kind = 0; kind < sizeof extremes->most / sizeof *extremes->most; kind++)
        if (extremes->least[kind] != extremes->most[kind] &&
            (extremes->least[kind] == device || extremes->most[kind] == device))
            return true;
    return false;
}

static void print_use(struct lw_report *report)
{
    static const struct lw_column columns[DEVICE_COLUMNS] = {
        [BUSY] = {"busy", 5, false},          [SHARE] = {"share", 6, false},
        [COMPUTE] = {"compute", 4, false},    [COPIES] = {"copies", 1, false},
        [COMMUNICATION] = {"comm", 3, false}, [HIDDEN] = {"hidden", 2, false}};
    const struct lapwing_profile *profile = report->profile;
    size_t count = profile->device_count;
    bool shows_all = lw_report_shown(report, count, MOST_DEVICES) == count;
    struct extremes extremes = find_extremes(profile);
    struct lw_device mean = lw_mean_device(profile);
    struct lw_table table;
    if (!lw_table_begin(&table, &report->page, columns, DEVICE_COLUMNS, count + 2))
        return;
    lw_table_add_heading(&table, shows_all ? "GPUs" : "GPUs, the extremes");
    for (size_t i = 0; i < count; i++) {
        const struct lw_device *device = &profile->devices[i];
        if (!shows_all && !is_extreme(&extremes, i))
            continue;
        struct lw_row *row = lw_table_add_row(&table, NULL);
        snprintf(row->label, sizeof row->label, "%s%s%.40s", label_of(profile, device).text,
                 *device->name ? ", " : "", lw_gpu_model(device->name));
        fill_device(row->cells, device, mean.communication_ns > 0);
    }
    if (count > MOST_DEVICES) {
        struct lw_row *row = lw_table_add_row(&table, NULL);
        snprintf(row->label, sizeof row->label, "mean of all %s", lw_units_count(count).text);
        fill_device(row->cells, &mean, mean.communication_ns > 0);
    }
    lw_table_end(&table);
    if (!(mean.communication_ns > 0))
        return;
    lw_page_style(&report->page, LW_STYLE_FAINT);
    lw_page_words(&report->page,
                  "hidden: the part of communication (comm) that overlapped compute");
    lw_page_end_line(&report->page);
}

bool lw_gap_scope_tells(const struct lw_idle_gap *gap)
{
    return gap->scope != LW_NO_INDEX && gap->scope_ns >= gap->length_ns * SMALLEST_TELLING_SHARE;
}

struct path_end {
    char text[LONGEST_PATH + 1];
};

/* As many of the innermost names as fit in `room` bytes, and at least one. */
static const char *end_of_path(const struct lw_scope *scopes, uint32_t scope, size_t room,
                               struct path_end *into)
{
    static const char separator[] = " › ";
    const char *innermost = scopes[scope].name;
    char *end = into->text + LONGEST_PATH, *start = end;
    *end = '\0';
    for (size_t between = 0; scope != LW_NO_INDEX; between = sizeof separator - 1) {
        size_t size = strlen(scopes[scope].name);
        if ((size_t)(end - start) + between + size > room)
            break;
        memcpy(start -= between, separator, between);
        memcpy(start -= size, scopes[scope].name, size);
        scope = scopes[scope].parent;
    }
    return start < end ? start : innermost;
}

enum {
    DEVICE,
    START,
    LENGTH,
    IN_SCOPE,
    GAP_COLUMNS
};

static void add_gap(struct lw_report *report, struct lw_table *table, uint32_t place,
                    struct path_end *path)
{
    const struct lapwing_profile *profile = report->profile;
    const struct lw_device *device = &profile->devices[place / LW_DEVICE_GAPS];
    const struct lw_idle_gap *gap = &device->gaps[place % LW_DEVICE_GAPS];
    int room = report->page.width - (profile->device_count > 1 ? 46 : 30);
    room = room < 0 ? 0 : room < LONGEST_PATH ? room : LONGEST_PATH;
    bool names_scope = lw_gap_scope_tells(gap);
    struct lw_row *row = lw_table_add_row(
        table, names_scope            ? end_of_path(profile->scopes, gap->scope, (size_t)room, path)
               : isnan(gap->scope_ns) ? "(a scope that the saved report hides)"
               : gap->scope == LW_NO_INDEX ? "(no scope was open)"
                                           : "(no scope took a tenth of it)");
    if (profile->device_count > 1)
        snprintf(row->cells[DEVICE].figure.text, sizeof row->cells[DEVICE].figure.text, "%.31s",
                 label_of(profile, device).text);
    row->cells[START].figure = lw_units_time((double)gap->start_ns);
    row->cells[LENGTH].figure = lw_units_time(gap->length_ns);
    if (gap->was_queued) {
        row->cells[LENGTH].mark = "*";
        row->cells[LENGTH].note = "the next work was already queued, so the host was not late";
    }
    if (names_scope && gap->length_ns > 0)
        row->cells[IN_SCOPE].figure = lw_units_share(gap->scope_ns / gap->length_ns);
}

/* Returns how many there are. Each index is a device's times LW_DEVICE_GAPS, plus the gap's. */
static size_t rank_gaps(const struct lapwing_profile *profile, struct lw_ranked *ranking)
{
    size_t count = 0;
    for (uint32_t at = 0; at < profile->device_count; at++)
        for (uint32_t i = 0; i < profile->devices[at].gap_count; i++)
            ranking[count++] = (struct lw_ranked){0, at * LW_DEVICE_GAPS + i,
                                                  profile->devices[at].gaps[i].length_ns};
    lw_ranked_sort(ranking, count);
    return count;
}

static void print_gaps(struct lw_report *report)
{
    static const struct lw_column columns[GAP_COLUMNS] = {[DEVICE] = {"device", 3, false},
                                                          [START] = {"at", 1, false},
                                                          [LENGTH] = {"idle", 4, false},
                                                          [IN_SCOPE] = {"in scope", 2, false}};
    size_t room = report->profile->device_count * LW_DEVICE_GAPS;
    struct lw_ranked *ranking = calloc(room, sizeof *ranking);
    struct path_end *paths = calloc(room, sizeof *paths);
    size_t count = ranking && paths ? rank_gaps(report->profile, ranking) : 0;
    size_t most = report->page.html ? MOST_GAPS_ON_A_PAGE : MOST_GAPS;
    if (report->asked->view == LAPWING_VIEW_DEFAULT && count > most)
        count = most;
    struct lw_table table;
    if (!ranking || !paths) {
        lw_buffer_fail(&report->page.out, LAPWING_ERROR_MEMORY);
    } else if (count && lw_table_begin(&table, &report->page, columns, GAP_COLUMNS, count + 1)) {
        lw_table_add_heading(&table, "Idle gaps, and the host's scope");
        for (size_t i = 0; i < count; i++)
            add_gap(report, &table, ranking[i].index, &paths[i]);
        lw_table_end(&table);
    }
    free(ranking);
    free(paths);
}

void lw_print_devices(struct lw_report *report)
{
    if (!report->profile->device_count)
        return;
    print_use(report);
    print_gaps(report);
}
