#include "render/sections/places.h"

#include "render/sections/function_names.h"

#include <inttypes.h>
#include <math.h>

enum {
    LONGEST_LABEL = 4096,
    WIDEST_IN_SENTENCE = 48,
    WIDTH_OF_FIGURES = 44, /* What the other columns of a table usually take. */
    NARROWEST_IN_TABLE = 24
};

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

struct lw_source_label lw_source_of(const struct lw_stacks *stacks, struct lw_place place)
{
    const struct lw_function *function = &stacks->functions[place.function];
    const char *module = last_part(function->module);
    struct lw_source_label source = {""};
    if (strncmp(module, "libc.", strlen("libc.")) == 0)
        place.file = ""; /* Its files say less than its name. */
    if (*place.file && place.line)
        snprintf(source.text, sizeof source.text, "(%.255s:%" PRIu32 ")", last_part(place.file),
                 place.line);
    else if (*place.file)
        snprintf(source.text, sizeof source.text, "(%.255s)", last_part(place.file));
    else if (*module && !(strstr(function->name, module) && strstr(function->name, "0x")))
        snprintf(source.text, sizeof source.text, "(%.255s)", module);
    return source;
}

struct lw_place lw_place_of_function(const struct lw_stacks *stacks, uint32_t function)
{
    return (struct lw_place){function, stacks->functions[function].line,
                             stacks->functions[function].file};
}

void lw_print_function(struct lw_report *report, uint32_t function)
{
    struct lw_function_name brief;
    const char *name = report->profile->stacks.functions[function].name;
    lw_page_term(&report->page, lw_brief_function_name(&brief, name, WIDEST_IN_SENTENCE));
}

void lw_print_place(struct lw_report *report, struct lw_place place)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    struct lw_source_label source = lw_source_of(stacks, place);
    lw_print_function(report, place.function);
    if (*source.text)
        lw_page_term(&report->page, source.text);
}

const char *lw_place_label(struct lw_report *report, struct lw_strings *labels, const char *lead,
                           struct lw_place place, const char *tail)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    const char *name = stacks->functions[place.function].name;
    struct lw_source_label source = lw_source_of(stacks, place);
    struct lw_function_name brief;
    if (!report->page.markdown && !report->page.html) {
        int room = report->page.width - WIDTH_OF_FIGURES - lw_display_width(lead) -
                   lw_display_width(source.text) - lw_display_width(tail) - 1;
        name = lw_brief_function_name(&brief, name,
                                      room > NARROWEST_IN_TABLE ? room : NARROWEST_IN_TABLE);
    }
    char label[LONGEST_LABEL];
    snprintf(label, sizeof label, "%s%s%s%s%s%s", lead, name, *source.text ? " " : "", source.text,
             *tail ? " " : "", tail);
    const char *kept = lw_strings_keep(labels, label, sizeof label);
    if (!kept)
        lw_buffer_fail(&report->page.out, LAPWING_ERROR_MEMORY);
    return kept ? kept : "";
}

struct lw_quantity lw_share_error(double fraction)
{
    struct lw_quantity error = {"?", 0};
    if (isnan(fraction))
        return error;
    unsigned tenths = (unsigned)fmax(ceil(fmin(fraction, 1) * 1000), 1);
    if (tenths < 100)
        snprintf(error.text, sizeof error.text, "±%u.%u", tenths / 10, tenths % 10);
    else
        snprintf(error.text, sizeof error.text, "±%u", (tenths + 5) / 10);
    return error;
}
