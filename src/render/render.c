#include "render/render.h"

#include "render/section_table.h"

enum {
    SCHEMA_VERSION = 1
};

static void print_summary(struct lw_report *report)
{
    for (size_t i = 0; i < lw_section_count; i++)
        if (lw_section_is_in_summary(&lw_sections[i], report->profile))
            lw_sections[i].print(report);
}

static void print_view(struct lw_report *report, const struct lw_section *section)
{
    section->print(report);
    if (section->print_after)
        section->print_after(report);
    if (section->view == LAPWING_VIEW_BARRIERS && report->profile->omits_mpi_barriers)
        lw_print_aside(&report->page,
                       "The barriers of a job need every rank. To see them, run lapwing report "
                       "on the whole folder, without --rank.");
    else if (!report->page.started)
        lw_print_aside(&report->page, section->if_empty);
    bool is_named = report->asked->set || report->asked->stat;
    if (!is_named || lw_profile_was_off(report->profile))
        lw_print_warnings(report);
}

static void print_omissions(struct lw_report *report)
{
    lapwing_view view = report->asked->view;
    if (report->filtered > 0) {
        char words[96];
        snprintf(words, sizeof words, "The filters hide %s %s%s.",
                 lw_units_count(report->filtered).text,
                 view == LAPWING_VIEW_FLAT || view == LAPWING_VIEW_GROUPS ? "name" : "path",
                 lw_plural(report->filtered));
        lw_print_aside(&report->page, words);
    }
    if (report->abridged)
        lw_print_aside(
            &report->page,
            "Some rows are folded. --view shows one table whole, and JSON has everything.");
}

static int print_report(struct lw_report *report)
{
    bool is_summary = report->asked->view == LAPWING_VIEW_DEFAULT;
    if (lw_view_compute(report->profile, report->asked, is_summary, &report->view)) {
        if (is_summary)
            print_summary(report);
        else
            print_view(report, lw_section_of_view(report->asked->view));
        print_omissions(report);
    } else {
        lw_buffer_fail(&report->page.out, LAPWING_ERROR_MEMORY);
    }
    lw_view_free(&report->view);
    return lw_buffer_finish(&report->page.out);
}

int lw_render_text(const struct lapwing_profile *profile, const struct lw_render_options *options,
                   FILE *stream)
{
    struct lw_report report = {.profile = profile, .asked = &options->asked};
    lw_page_init(&report.page, stream, options->width, options->color);
    return print_report(&report);
}

int lw_render_markdown(const struct lapwing_profile *profile,
                       const struct lw_render_options *options, FILE *stream)
{
    struct lw_report report = {.profile = profile, .asked = &options->asked};
    lw_page_init_markdown(&report.page, stream);
    return print_report(&report);
}

static void put_sections_at(struct object *top, const struct lw_json_report *report, size_t place)
{
    for (size_t i = 0; i < lw_section_count; i++)
        if (lw_sections[i].json.put && lw_sections[i].json.place == place)
            lw_sections[i].json.put(top, report);
}

static void put_report(struct lw_buffer *out, const struct lw_json_report *report)
{
    struct lw_json json = {.out = out, .broken_depth = 2};
    struct object top;
    begin_object(&top, &json);
    lw_json_unsigned(member(&top, "schema"), SCHEMA_VERSION);
    if (report->asked->set || report->asked->stat)
        lw_json_bool(member(&top, "filtered"), true);
    for (size_t place = 1; place <= lw_section_count; place++)
        put_sections_at(&top, report, place);
    put_sections_at(&top, report, 0);
    end_object(&top);
    lw_write_char(out, '\n');
}

int lw_render_json(const struct lapwing_profile *profile, const struct lw_render_options *options,
                   FILE *stream)
{
    struct lw_buffer out;
    lw_buffer_init(&out, stream);
    struct lw_json_report report = {.profile = profile,
                                    .asked = &options->asked,
                                    .without_scopes = options->without_scopes,
                                    .most_runs = options->most_runs};
    if (lw_view_compute(profile, report.asked, false, &report.view))
        put_report(&out, &report);
    else
        lw_buffer_fail(&out, LAPWING_ERROR_MEMORY);
    lw_view_free(&report.view);
    return lw_buffer_finish(&out);
}

int lw_render_csv(const struct lapwing_profile *profile, const struct lw_render_options *options,
                  FILE *stream)
{
    struct lw_csv csv = {.profile = profile, .asked = &options->asked};
    lw_buffer_init(&csv.out, stream);
    if (lw_view_compute(profile, csv.asked, false, &csv.view))
        lw_section_of_view(csv.asked->view)->csv(&csv);
    else
        lw_buffer_fail(&csv.out, LAPWING_ERROR_MEMORY);
    lw_view_free(&csv.view);
    return lw_buffer_finish(&csv.out);
}
