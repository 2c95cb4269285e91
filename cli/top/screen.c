#include "cli/top/screen.h"

#include "cli/top/rows.h"
#include "cli/top/stack_rows.h"
#include "profile/gpu_label.h"
#include "render/data/fields.h"
#include "render/sections/sections.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_ALERTS = 3,
    MOST_NAMED = 4,    /* Threads in one alert. */
    HEADING_LINES = 2, /* A blank one, and the titles. */
    SHORT_NAME = 24
};

const char *const top_order_names[TOP_ORDERS] = {"self", "total", "count", "p50", "p99", "name"};

struct drawing {
    struct lw_page page;
    struct top_screen *screen;
    const struct top_job *job;
    struct top_rows rows[TOP_VIEWS];
    size_t lines;
    char name[4608]; /* Scratch. */
};

static void end_line(struct drawing *drawing)
{
    lw_page_end_line(&drawing->page);
    drawing->lines++;
}

static void put_line(struct drawing *drawing, enum lw_style style, const char *text)
{
    lw_page_style(&drawing->page, style);
    lw_page_put(&drawing->page, text);
    end_line(drawing);
}

/* It is left out if the line has no room. */
static void put_fact(struct lw_page *page, const char *before, const char *figure,
                     const char *after)
{
    char text[128];
    snprintf(text, sizeof text, "%s%s%s", before, figure, after);
    int column = page->column ? page->column + 3 : 0;
    if (column + lw_display_width(text) > page->width)
        return;
    lw_page_move_to(page, column);
    lw_page_put(page, text);
}

static void draw_headline(struct drawing *drawing)
{
    struct lw_page *page = &drawing->page;
    const struct top_job *job = drawing->job;
    bool has_ended = job->state == TOP_JOB_ENDED;
    lw_page_style(page, LW_STYLE_STRONG);
    lw_page_put_fitted(page, drawing->screen->recording, page->width / 2, LW_NO_FOCUS);
    lw_page_style(page, has_ended ? LW_STYLE_WARNING : LW_STYLE_PLAIN);
    put_fact(
        page, has_ended ? "ended after " : "running for ",
        lw_units_marked(has_ended && job->wall_is_lower_bound, "≥", lw_units_time(job->wall_ns))
            .text,
        "");
    uint64_t processes = 0;
    for (size_t i = 0; i < job->process_count; i++)
        processes += job->processes[i].members;
    put_fact(page, "", lw_units_count(processes).text, processes == 1 ? " process" : " processes");
    if (job->ended_count)
        put_fact(page, "", lw_units_count(job->ended_count).text, " ended");
    end_line(drawing);
    if (!has_ended || !isnan(job->cores) || !isnan(job->rss)) {
        put_fact(page, "CPU ",
                 lw_units_marked(job->state == TOP_JOB_ENDED && job->cpu_is_lower_bound, "≥",
                                 lw_units_cores(job->cores))
                     .text,
                 " cores");
        put_fact(page, has_ended ? "peak RSS " : "RSS ", lw_units_bytes(job->rss).text, "");
    }
    if (has_ended)
        put_fact(page, "rates of the whole run", "", "");
    else
        put_fact(page, "rates of the last ", lw_units_time(top_paths_window_ns(&job->paths)).text,
                 "");
    end_line(drawing);
}

/* One line for the threads that are held up in one place. */
static void draw_alert(struct drawing *drawing, const struct top_row *rows, size_t count)
{
    const struct top_job *job = drawing->job;
    char who[MOST_NAMED * sizeof(struct top_label) + 64] = "";
    size_t length = 0;
    double longest_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const struct top_thread *thread = &job->threads[rows[i].index];
        longest_ns = fmax(longest_ns, thread->quiet_ns);
        if (i < MOST_NAMED && (i == 0 || length < SHORT_NAME))
            length += (size_t)snprintf(who + length, sizeof who - length, "%s%s", i ? ", " : "",
                                       top_thread_label(job, thread).text);
        else if (!strstr(who, " more"))
            snprintf(who + length, sizeof who - length, " and %zu more", count - i);
    }
    if (rows->is_stuck)
        snprintf(drawing->name, sizeof drawing->name, "STUCK for %s: %s in %s",
                 lw_units_time(longest_ns).text, who, rows->name);
    else
        snprintf(drawing->name, sizeof drawing->name, "Outside any scope: %s", who);
    put_line(drawing, LW_STYLE_FAILURE, drawing->name);
}

/* The first stuck thread that is outside any scope, if there is one. */
static bool draw_stuck_stack(struct drawing *drawing)
{
    const struct top_rows *rows = &drawing->rows[TOP_STACKS];
    for (size_t i = 0; i < rows->count; i++) {
        const struct top_row *row = &rows->list[i];
        const struct top_stack *stack = &drawing->job->stacks[row->index];
        if (!row->is_stuck || stack->thread != LW_NO_INDEX)
            continue;
        snprintf(drawing->name, sizeof drawing->name, "STUCK for %s: %s%s%s",
                 lw_units_time(row->blocked_ns).text, top_stack_label(drawing->job, row).text,
                 stack->frame_count ? " in " : "", stack->frame_count ? stack->frames[0] : "");
        put_line(drawing, LW_STYLE_FAILURE, drawing->name);
        return true;
    }
    return false;
}

static void draw_ended_ranks(struct drawing *drawing)
{
    const struct top_job *job = drawing->job;
    char text[160] = "Ended while others run:";
    for (size_t i = 0; i < job->ended_rank_count && i <= MOST_NAMED; i++) {
        size_t length = strlen(text);
        if (i < MOST_NAMED)
            snprintf(text + length, sizeof text - length, "%s rank %" PRId64, i ? "," : "",
                     job->ended_ranks[i]);
        else
            snprintf(text + length, sizeof text - length, " and %zu more",
                     job->ended_rank_count - i);
    }
    if (job->ended_rank_count)
        put_line(drawing, LW_STYLE_WARNING, text);
}

/* Beside a stuck thread, a round need only have been seen twice. */
static void draw_waits(struct drawing *drawing, bool has_stuck_thread)
{
    const struct top_job *job = drawing->job;
    bool has_ended = job->state == TOP_JOB_ENDED;
    double least_ns = has_ended ? 0 : has_stuck_thread ? 1 : drawing->screen->stuck_ns;
    for (size_t i = 0, drawn = 0; i < job->wait_count && drawn < MOST_ALERTS; i++) {
        const struct top_wait *wait = &job->waits[i];
        if (wait->lasted_ns < least_ns)
            continue;
        snprintf(drawing->name, sizeof drawing->name, "%.256s%s%.256s %s waiting for %s",
                 wait->name, *wait->set ? " in " : "", wait->set, has_ended ? "was" : "is",
                 wait->awaited);
        put_line(drawing, has_ended ? LW_STYLE_WARNING : LW_STYLE_FAILURE, drawing->name);
        drawn++;
    }
}

static void draw_alerts(struct drawing *drawing)
{
    const struct top_rows *threads = &drawing->rows[TOP_THREADS];
    size_t first = 0;
    for (int drawn = 0;
         drawn < MOST_ALERTS && first < threads->count && isfinite(threads->list[first].keys[0]);
         drawn++) {
        size_t count = (size_t)threads->list[first].keys[0];
        draw_alert(drawing, &threads->list[first], count);
        first += count;
    }
    draw_waits(drawing, first > 0 || draw_stuck_stack(drawing));
    draw_ended_ranks(drawing);
    for (size_t i = 0; i < drawing->job->notice_count && i < MOST_ALERTS; i++)
        put_line(drawing, LW_STYLE_WARNING, drawing->job->notices[i]);
}

/* An unknown figure is a "?" alone: a footnote would take a line that rows need. */
static struct lw_cell cell(struct lw_quantity figure, bool estimated)
{
    return (struct lw_cell){.figure = figure, .mark = estimated ? "~" : NULL};
}

static struct lw_cell optional(struct lw_quantity figure, double value, bool estimated)
{
    return isnan(value) ? (struct lw_cell){0} : cell(figure, estimated);
}

static struct lw_cell share_cell(double threads, bool estimated)
{
    struct lw_quantity figure = lw_units_share(threads);
    if (threads > 1)
        snprintf(figure.text, sizeof figure.text, "%.0f%%", threads * 100);
    return optional(figure, threads, estimated);
}

static struct lw_cell text_cell(const char *text)
{
    struct lw_cell made = {0};
    snprintf(made.figure.text, sizeof made.figure.text, "%s", text);
    return made;
}

static void fill_scope(const struct top_job *job, const struct top_row *from, struct lw_row *row)
{
    const struct top_rates *rates = &from->rates;
    (void)job;
    row->style = rates->calls > 0 || rates->total > 0 ? LW_STYLE_PLAIN : LW_STYLE_FAINT;
    row->cells[0] = cell(lw_units_value(rates->calls), rates->estimated);
    row->cells[1] = share_cell(rates->total, rates->estimated);
    row->cells[2] = share_cell(rates->self, rates->self_estimated);
    if (rates->calls > 0)
        row->cells[3] = cell(lw_units_time(rates->p50_ns), false);
    if (rates->calls > 0 && !rates->lacks_p99)
        row->cells[4] = cell(lw_units_time(rates->p99_ns), false);
}

static void fill_thread(const struct top_job *job, const struct top_row *from, struct lw_row *row)
{
    const struct top_thread *thread = &job->threads[from->index];
    snprintf(row->prefix, sizeof row->prefix, "%s  ", top_thread_label(job, thread).text);
    row->style = from->is_stuck ? LW_STYLE_FAILURE : LW_STYLE_PLAIN;
    row->cells[0] = optional(lw_units_time(thread->inside_ns), thread->inside_ns, false);
    row->cells[1] = optional(lw_units_time(thread->quiet_ns), thread->quiet_ns, false);
    if (thread->is_untimed)
        row->cells[0].mark = row->cells[1].mark = "≥";
    row->cells[2] = text_cell(from->is_stuck ? "STUCK" : "");
}

static void fill_function(const struct top_job *job, const struct top_row *from, struct lw_row *row)
{
    row->cells[0] = share_cell(job->functions.list[from->index].total, false);
    row->cells[1] = share_cell(job->functions.list[from->index].self, false);
}

static void fill_stack(const struct top_job *job, const struct top_row *from, struct lw_row *row)
{
    const struct top_stack *stack = &job->stacks[from->index];
    if (!from->members) {
        strcpy(row->prefix, "  ");
        return;
    }
    bool is_folded = stack->is_idle && !from->is_stuck;
    if (*from->name) {
        snprintf(row->prefix, sizeof row->prefix, "%s  ", top_stack_label(job, from).text);
    } else {
        row->name = NULL;
        snprintf(row->label, sizeof row->label, "%.95s", top_stack_label(job, from).text);
    }
    row->style = from->is_stuck ? LW_STYLE_FAILURE : is_folded ? LW_STYLE_FAINT : LW_STYLE_STRONG;
    row->cells[0] = text_cell(is_folded ? "idle" : lw_activities[stack->activity]);
    if (stack->activity != LW_RUNNING)
        row->cells[1] = cell(lw_units_time(from->blocked_ns), false);
    row->cells[2] = text_cell(is_folded ? "" : stack->called);
    row->cells[3] = text_cell(from->is_stuck ? "STUCK" : "");
}

static void fill_process(const struct top_job *job, const struct top_row *from, struct lw_row *row)
{
    static const char *const states[] = {[LW_PROCESS_RUNNING] = "",
                                         [LW_PROCESS_EXITED] = "exited",
                                         [LW_PROCESS_KILLED] = "killed",
                                         [LW_PROCESS_VANISHED] = "vanished",
                                         [LW_PROCESS_ENDED] = "ended"};
    const struct top_process *process = &job->processes[from->index];
    snprintf(row->prefix, sizeof row->prefix, "%s  ", top_process_label(process).text);
    if (process->rank >= 0) {
        row->cells[0] = text_cell(process->host);
        snprintf(row->cells[1].figure.text, sizeof row->cells[1].figure.text, "%" PRId64,
                 process->pid);
    }
    row->cells[2] = optional(lw_units_value(process->calls), process->calls, false);
    if (process->state == LW_PROCESS_RUNNING) {
        row->cells[3] = cell(lw_units_cores(process->cores), false);
        row->cells[4] = cell(lw_units_bytes(process->rss), false);
    }
    row->cells[5] = text_cell(states[process->state]);
}

static struct lw_gpu_label label_of_gpu(const struct top_job *job, const struct top_gpu *gpu)
{
    size_t length = 0;
    for (const struct top_gpu *other = job->gpus; other < job->gpus + job->gpu_count; other++) {
        if (other == gpu || other->host != gpu->host || other->index != gpu->index ||
            other->instance != gpu->instance)
            continue;
        size_t needed = lw_gpu_uuid_length(gpu->uuid, other->uuid);
        length = needed > length ? needed : length;
    }
    return lw_gpu_label(gpu->index, gpu->instance, gpu->uuid, length);
}

static void fill_gpu(const struct top_job *job, const struct top_row *from, struct lw_row *row)
{
    const struct top_gpu *gpu = &job->gpus[from->index];
    snprintf(row->prefix, sizeof row->prefix, "%s  ", label_of_gpu(job, gpu).text);
    row->cells[0] = text_cell(gpu->host);
    row->cells[1] = cell(lw_units_share(gpu->utilization), false);
    row->cells[2] = cell(lw_units_bytes(gpu->memory), false);
    row->cells[3] = cell(lw_units_bytes(gpu->total_memory), false);
    row->cells[4] = optional(lw_units_value(round(gpu->watts)), gpu->watts, false);
}

static void fill_counter(const struct top_job *job, const struct top_row *from, struct lw_row *row)
{
    row->cells[0] = cell(lw_units_value(job->counters[from->index].value), false);
}

static const struct {
    const char *title, *if_empty;
    void (*fill)(const struct top_job *, const struct top_row *, struct lw_row *);
    size_t column_count;
    struct lw_column columns[6];
} tables[TOP_VIEWS] = {
    /* clang-format off */
    [TOP_SCOPES] = {"Scopes", "No scopes have been recorded", fill_scope, 5,
        {{"calls/s", 5, false}, {"total", 1, false}, {"self", 4, false}, {"p50", 2, false},
         {"p99", 3, false}}},
    [TOP_FUNCTIONS] = {"Functions", "No function has run lately", fill_function, 2,
        {{"total", 1, false}, {"self", 2, false}}},
    [TOP_STACKS] = {"Stacks", "No thread has been sampled", fill_stack, 4,
        {{"state", 4, false}, {"for", 3, false}, {"calling", 1, false}, {"", 2, false}}},
    [TOP_THREADS] = {"Threads", "No thread is inside a scope", fill_thread, 3,
        {{"inside", 3, false}, {"quiet", 1, false}, {"", 2, false}}},
    [TOP_PROCESSES] = {"Processes", "No processes", fill_process, 6,
        {{"host", 2, false}, {"pid", 1, false}, {"calls/s", 3, false}, {"CPU", 5, false},
         {"RSS", 4, false}, {"", 6, false}}},
    [TOP_GPUS] = {"GPUs", "No GPU is being sampled", fill_gpu, 5,
        {{"host", 2, false}, {"busy", 5, false}, {"memory", 4, false}, {"of", 3, false},
         {"watts", 1, false}}},
    [TOP_COUNTERS] = {"Counters", "No counter has been set", fill_counter, 1,
        {{"latest", 1, false}}},
    /* clang-format on */
};

static void draw_table(struct drawing *drawing, enum top_view view, size_t first, size_t count)
{
    const struct top_rows *rows = &drawing->rows[view];
    char order[16] = "", range[80] = "", title[128];
    struct lw_column columns[LW_TABLE_MOST_COLUMNS];
    memcpy(columns, tables[view].columns, sizeof tables[view].columns);
    if (view == TOP_SCOPES) {
        static const int sorted[TOP_ORDERS] = {2, 1, 0, 3, 4, 0};
        columns[sorted[drawing->screen->order]].priority = LW_TABLE_MOST_COLUMNS;
        snprintf(order, sizeof order, " by %s", top_order_names[drawing->screen->order]);
    }
    if (count < rows->count)
        snprintf(range, sizeof range, " %zu-%zu of %zu", first + 1, first + count, rows->count);
    snprintf(title, sizeof title, "%s%s%s", tables[view].title, range, order);
    struct lw_table table;
    if (!lw_table_begin(&table, &drawing->page, columns, tables[view].column_count, count + 2))
        return;
    lw_table_add_heading(&table, title);
    for (const struct top_row *row = rows->list + first; row < rows->list + first + count; row++)
        tables[view].fill(drawing->job, row, lw_table_add_row(&table, row->name));
    lw_table_end(&table);
}

static void draw_absence(struct drawing *drawing, enum top_view view)
{
    end_line(drawing);
    put_line(drawing, LW_STYLE_FAINT,
             *drawing->screen->filter ? "Nothing matches the filter" : tables[view].if_empty);
}

static size_t lines_left(const struct drawing *drawing)
{
    size_t height = drawing->screen->height;
    return !height ? SIZE_MAX : height > drawing->lines ? height - drawing->lines : 0;
}

static void draw_one(struct drawing *drawing, enum top_view view)
{
    size_t count = drawing->rows[view].count, room = lines_left(drawing);
    size_t shown = room > HEADING_LINES ? room - HEADING_LINES : 1;
    shown = shown < count ? shown : count;
    if (drawing->screen->first_row > count - shown)
        drawing->screen->first_row = count - shown;
    if (count)
        draw_table(drawing, view, drawing->screen->first_row, shown);
    else
        draw_absence(drawing, view);
}

/* Lines are dealt out in turns, in which the scopes and the stacks get most. */
static void draw_all(struct drawing *drawing)
{
    static const int turn[TOP_VIEWS] = {0, 4, 3, 2, 1 + TOP_FRAMES, 1, 1, 1};
    size_t shown[TOP_VIEWS] = {0}, others = 0;
    for (int view = TOP_FUNCTIONS; view < TOP_VIEWS; view++)
        others += drawing->rows[view].count;
    if ((!drawing->job->paths.count && !drawing->job->has_samples) ||
        (!drawing->rows[TOP_SCOPES].count && !others))
        draw_absence(drawing, TOP_SCOPES);
    size_t room = lines_left(drawing);
    for (size_t before = 0; room != before;) {
        before = room;
        for (int view = TOP_SCOPES; view < TOP_VIEWS; view++) {
            for (int i = 0; i < turn[view] && shown[view] < drawing->rows[view].count; i++) {
                size_t cost = shown[view] ? 1 : 1 + HEADING_LINES;
                shown[view] += cost <= room;
                room -= cost <= room ? cost : 0;
            }
        }
    }
    for (enum top_view view = TOP_SCOPES; view < TOP_VIEWS; view++)
        if (shown[view])
            draw_table(drawing, view, 0, shown[view]);
}

static void draw_job(struct drawing *drawing)
{
    for (enum top_view view = TOP_SCOPES; view < TOP_VIEWS; view++) {
        struct top_rows *rows = &drawing->rows[view];
        if (!(view == TOP_STACKS ? top_stack_rows_list(rows, drawing->screen, drawing->job)
                                 : top_rows_list(rows, view, drawing->screen, drawing->job))) {
            lw_buffer_fail(&drawing->page.out, LAPWING_ERROR_MEMORY);
            return;
        }
    }
    draw_headline(drawing);
    draw_alerts(drawing);
    if (drawing->screen->view == TOP_ALL)
        draw_all(drawing);
    else
        draw_one(drawing, drawing->screen->view);
}

int top_screen_draw(struct top_screen *screen, const struct top_job *job, FILE *stream)
{
    struct drawing drawing = {.screen = screen, .job = job};
    screen->has_samples = job->has_samples;
    lw_page_init(&drawing.page, stream, screen->width, screen->color);
    if (job->state == TOP_JOB_AWAITED) {
        put_line(&drawing, LW_STYLE_STRONG, "Waiting for a job to start");
        lw_page_words(&drawing.page, job->problem.message);
        end_line(&drawing);
    } else {
        draw_job(&drawing);
    }
    for (int view = 0; view < TOP_VIEWS; view++)
        free(drawing.rows[view].list);
    return lw_buffer_finish(&drawing.page.out);
}

void top_screen_draw_keys(const struct top_screen *screen, FILE *stream)
{
    struct lw_page page;
    lw_page_init(&page, stream, screen->width, screen->color);
    lw_page_style(&page, LW_STYLE_ACCENT);
    if (screen->is_paused)
        put_fact(&page, "paused", "", "");
    if (screen->is_typing || *screen->filter) {
        put_fact(&page, "filter: ", "", "");
        lw_page_put_fitted(&page, screen->filter, (page.width - page.column) / 2, LW_NO_FOCUS);
        lw_page_put(&page, screen->is_typing ? "_" : "");
    }
    lw_page_style(&page, LW_STYLE_FAINT);
    if (screen->is_typing) {
        put_fact(&page, "Enter keep", "", "");
        put_fact(&page, "Esc clear", "", "");
    } else {
        static const char *const keys[] = {"q quit",     "s sort",    "/ filter",
                                           "Tab tables", "↑↓ scroll", "Space pause"};
        for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
            put_fact(&page, keys[i], "", "");
    }
    lw_page_end_line(&page);
    lw_buffer_finish(&page.out);
}
