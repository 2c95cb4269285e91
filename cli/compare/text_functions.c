/* The sampled functions that changed: a sentence for the chief ones, and a table of each measure.
 */
#include "cli/compare/text.h"

#include "render/document/table.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_SENTENCES = 3 /* Of each measure. */
};

static struct cli_label label_of(const struct cli_function *function)
{
    struct cli_label name = cli_label_of_text(lw_page_nonempty(function->name));
    if (!function->home)
        return name;
    char whole[2 * sizeof name + sizeof " in "];
    snprintf(whole, sizeof whole, "%s in %s", name.text, cli_label_of_text(function->home).text);
    return cli_label_of_text(whole);
}

static struct lw_quantity signed_time(double ns)
{
    return lw_units_marked(ns > 0, "+", lw_units_time(ns));
}

static const char *fate_of(const struct cli_function *function)
{
    return !function->is_in[CLI_BASE] ? "new" : !function->is_in[CLI_NEW] ? "gone" : NULL;
}

static void print_source(struct lw_page *page, struct cli_code_place place)
{
    const char *slash = strrchr(place.file, '/');
    if (*place.file && place.line)
        lw_page_termf(page, "(%s:%" PRIu32 ")",
                      cli_label_of_text(slash ? slash + 1 : place.file).text, place.line);
}

/* "parse (read.c:41) is slower: its own CPU time went from 1.00 s to 2.00 s, +100%." */
static void print_sentence(struct lw_page *page, struct cli_function_change change)
{
    const struct cli_function *function = change.function;
    const struct cli_function_time *time = cli_changed_time(change);
    bool is_proved = time->verdict != LW_VERDICT_INCONCLUSIVE, grew = cli_time_change(time) > 0;
    lw_page_term(page, label_of(function).text);
    print_source(page, function->places[change.measure]);
    if (is_proved && fate_of(function))
        cli_text_say(page, "is %s:", fate_of(function));
    else if (is_proved && change.measure == CLI_BLOCKED)
        cli_text_say(page, "waits %s:", grew ? "longer" : "less");
    else if (is_proved || !time->stands_out)
        cli_text_say(page, "is %s:", lw_verdict_name(time->verdict));
    else
        cli_text_say(page, "may %s:",
                     change.measure == CLI_BLOCKED ? (grew ? "wait longer" : "wait less")
                                                   : (grew ? "be slower" : "be faster"));
    cli_text_say(page, "its %s%s time%s went from %s to %s", function->is_named ? "" : "own ",
                 change.measure == CLI_CPU ? "CPU" : "blocked",
                 function->is_named ? " with its callees" : "",
                 lw_units_time(time->values[CLI_BASE]).text,
                 lw_units_time(time->values[CLI_NEW]).text);
    if (time->values[CLI_BASE] > 0 && time->values[CLI_NEW] > 0)
        cli_text_say(page, "(%s)",
                     cli_words_change(time->values[CLI_NEW] / time->values[CLI_BASE]).text);
    lw_page_put(page, ".");
    if (change.measure == CLI_CPU && function->origin.name) {
        cli_text_say(page, "Most of it is under");
        lw_page_term(page, cli_label_of_text(function->origin.name).text);
        print_source(page, function->origin);
        lw_page_put(page, ".");
    }
    lw_page_end_line(page);
}

/* Those that --by names, the largest proved change, and if that is a gain the largest loss.
 * Returns how many it told of. */
static size_t print_chief_changes(struct cli_text *text, enum cli_measure measure)
{
    const struct cli_functions *functions = &text->comparison->functions;
    bool has_loss = false;
    size_t told = 0;
    for (size_t i = 0; i < functions->change_count && told < MOST_SENTENCES; i++) {
        struct cli_function_change change = functions->changes[i];
        enum lw_verdict verdict = cli_changed_time(change)->verdict;
        bool is_chief =
            verdict == LW_VERDICT_SLOWER ? !has_loss : verdict == LW_VERDICT_FASTER && !told;
        if (change.measure != measure || !(is_chief || change.function->is_named))
            continue;
        print_sentence(&text->page, change);
        has_loss |= verdict == LW_VERDICT_SLOWER;
        told++;
    }
    return told;
}

/* CPU time goes first, since a wait is often for the work that got slower. */
void cli_text_function_lead(struct cli_text *text)
{
    const struct cli_functions *functions = &text->comparison->functions;
    size_t told = print_chief_changes(text, CLI_CPU);
    told += print_chief_changes(text, CLI_BLOCKED);
    bool are_together = !told && functions->change_count &&
                        cli_changed_time(functions->changes[0])->moved_with_others;
    if (!told && functions->change_count && !are_together)
        print_sentence(&text->page, functions->changes[0]);
    if (are_together)
        cli_text_say(&text->page,
                     "Several functions took %s time together, which a change in the machine's "
                     "load can cause too. More runs would tell.",
                     cli_time_change(cli_changed_time(functions->changes[0])) > 0 ? "more"
                                                                                  : "less");
    else if (functions->changed_alike)
        cli_text_say(&text->page,
                     "The functions' CPU times all changed alike, by %s, as they do on another "
                     "machine or with another amount of work.",
                     cli_words_change(functions->sides[CLI_NEW].whole_ns[CLI_CPU] /
                                      functions->sides[CLI_BASE].whole_ns[CLI_CPU])
                         .text);
    else if (functions->were_tested && !functions->change_count)
        cli_text_say(&text->page, "No function stands out as changed.");
    else
        return;
    lw_page_end_line(&text->page);
}

enum column {
    BASE,
    NEW,
    CHANGE,
    ERROR,
    VERDICT,
    COLUMNS
};

static void fill_row(struct lw_row *row, struct cli_function_change change)
{
    const struct cli_function_time *time = cli_changed_time(change);
    const char *fate = fate_of(change.function);
    for (int side = 0; side < CLI_SIDES; side++)
        row->cells[BASE + side].figure = lw_units_time(time->values[side]);
    row->cells[CHANGE].figure = signed_time(cli_time_change(time));
    row->cells[ERROR].figure = lw_units_marked(true, "±", lw_units_time(time->error));
    struct lw_cell *verdict = &row->cells[VERDICT];
    bool is_proved = time->verdict != LW_VERDICT_INCONCLUSIVE;
    snprintf(verdict->figure.text, sizeof verdict->figure.text, "%s",
             fate && is_proved ? fate : lw_verdict_name(time->verdict));
    if (!is_proved && time->stands_out) {
        verdict->mark = "*";
        verdict->note = "more than sampling explains, but two runs of one program may differ so";
    }
}

static void print_table(struct cli_text *text, const char *title, enum cli_measure measure,
                        bool of_named)
{
    static const struct lw_column columns[COLUMNS] = {{"base", 1, false},
                                                      {"new", 2, false},
                                                      {"change", 5, false},
                                                      {"sampling", 3, false},
                                                      {"verdict", 4, false}};
    const struct cli_functions *functions = &text->comparison->functions;
    struct cli_function_change listed[CLI_MOST_LISTED];
    size_t count = 0, shown = 0;
    for (size_t i = 0; i < functions->change_count; i++) {
        struct cli_function_change change = functions->changes[i];
        if (change.measure != measure || change.function->is_named != of_named)
            continue;
        count++;
        if (shown < CLI_MOST_LISTED)
            listed[shown++] = change;
    }
    text->abridged |= count > shown;
    struct lw_table table;
    if (!count || !lw_table_begin(&table, &text->page, columns, COLUMNS, CLI_MOST_LISTED + 3))
        return;
    struct cli_label labels[CLI_MOST_LISTED];
    lw_table_add_heading(&table, title);
    for (size_t i = 0; i < shown; i++) {
        labels[i] = label_of(listed[i].function);
        fill_row(lw_table_add_row(&table, labels[i].text), listed[i]);
    }
    if (count > shown)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
}

void cli_text_function_changes(struct cli_text *text)
{
    print_table(text, "CPU time with callees", CLI_CPU, true);
    print_table(text, "Blocked time with callees", CLI_BLOCKED, true);
    print_table(text, "Own CPU time", CLI_CPU, false);
    print_table(text, "Own blocked time", CLI_BLOCKED, false);
}
