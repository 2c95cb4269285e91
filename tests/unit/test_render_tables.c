/* The rows of the tables of formats, sections and figures are whole, and do not clash. */
#include "support/support.h"

#include "render/section_table.h"

static void a_format_has_one_renderer_and_explains_what_it_refuses(void **state)
{
    (void)state;
    for (const struct lw_format *at = lw_formats; at < lw_formats + lw_format_count; at++) {
        assert_ptr_equal(lw_format_of(at->format), at);
        assert_int_equal(!!at->render + !!at->render_trace, at->format != LW_FORMAT_HTML);
        assert_int_equal(!at->refusal, at->takes == LW_TAKES_ALL);
    }
}

static void views_have_no_gaps_and_serve_text_and_csv(void **state)
{
    (void)state;
    size_t named = 0;
    for (size_t i = 0; i < lw_section_count; i++)
        named += lw_sections[i].name != NULL;
    assert_null(lw_section_of_view((lapwing_view)(named + 1)));
    for (lapwing_view view = LAPWING_VIEW_TREE; view <= named; view++) {
        const struct lw_section *section = lw_section_of_view(view);
        assert_true(section && section->name && section->csv);
        assert_true(view == LAPWING_VIEW_SUMMARY ||
                    (section && section->print && section->if_empty));
    }
}

static void every_section_has_a_place_in_json_that_is_reached(void **state)
{
    (void)state;
    for (size_t i = 0; i < lw_section_count; i++)
        assert_true(lw_sections[i].json.place <= lw_section_count);
}

static void the_columns_of_gpus_have_no_gaps(void **state)
{
    (void)state;
    unsigned taken = 0, count = 0;
    for (const struct lw_figure_spec *spec = lw_gpu_figures; spec->key; spec++) {
        assert_int_equal(!spec->column, !spec->label);
        taken |= spec->column ? 1u << (spec->column - 1) : 0;
        count += spec->column != 0;
    }
    assert_true(count <= LW_TABLE_MOST_COLUMNS);
    assert_int_equal(taken, (1u << count) - 1);
}

/* A row of fields drops what it has no room for. */
static void a_row_has_room_for_every_figure(void **state)
{
    (void)state;
    struct lw_fields usage = {0}, path = {0}, gpu = {0};
    lw_fields_of_figures(&usage, lw_usage_figures, &(struct lw_usage){0}, NULL);
    lw_fields_of_path(&path, &(struct lw_scope){0});
    lw_fields_of_gpu(&gpu, &(struct lw_gpu){.uuid = "", .name = ""});
    const size_t most = LW_MOST_FIELDS - 3; /* CSV adds a depth, a candidate or a share. */
    assert_true(usage.count <= most && path.count <= most && gpu.count <= most);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_format_has_one_renderer_and_explains_what_it_refuses),
        cmocka_unit_test(views_have_no_gaps_and_serve_text_and_csv),
        cmocka_unit_test(every_section_has_a_place_in_json_that_is_reached),
        cmocka_unit_test(the_columns_of_gpus_have_no_gaps),
        cmocka_unit_test(a_row_has_room_for_every_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
