#include "render/data/csv.h"

#include "render/document/display.h"

static bool starts_formula(const char *text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    text += strspn(text, " \"");
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (*text == *signs[i] && strncmp(text, signs[i], strlen(signs[i])) == 0)
            return true;
    }
    return false;
}

/* An apostrophe makes a spreadsheet take a cell as text. Where the decimal mark is a comma, one
 * splits lines at semicolons instead, so a cell may also start after each of those. */
void lw_csv_write_inside_quotes(struct lw_buffer *out, const char *text, bool starts_cell)
{
    struct lw_glyph glyph;
    for (; *text; text += glyph.size) {
        glyph = lw_glyph_at(text);
        if (starts_cell && starts_formula(text))
            lw_write_char(out, '\'');
        if (*text == '"')
            lw_write_char(out, '"');
        lw_glyph_write(out, text, &glyph);
        starts_cell = *text == ';';
    }
}

void lw_csv_write_names(struct lw_buffer *out, const char *const *names, size_t count)
{
    lw_write_char(out, '"');
    for (size_t i = 0; i < count; i++) {
        lw_write_text(out, i > 0 ? " > " : "");
        lw_csv_write_inside_quotes(out, names[i], i == 0);
    }
    lw_write_text(out, "\",");
}

static void write_reasons(struct lw_buffer *out, const struct lw_fields *row)
{
    bool any = false;
    for (const struct lw_field *field = row->list; field < row->list + row->count; field++) {
        if (field->type != LW_FIELD_NONE || !field->text)
            continue;
        lw_write_text(out, any ? "; " : "\"");
        lw_write_text(out, field->key);
        lw_write_text(out, ": ");
        lw_csv_write_inside_quotes(out, field->text, false);
        any = true;
    }
    lw_write_text(out, any ? "\"" : "");
}

void lw_csv_end_row(struct lw_csv *csv)
{
    struct lw_buffer *out = &csv->out;
    for (size_t i = 0; i < csv->row.count; i++) {
        const struct lw_field *field = &csv->row.list[i];
        if (csv->has_titles && field->type == LW_FIELD_TEXT) {
            lw_csv_write_names(out, &field->text, 1);
            continue;
        }
        if (csv->has_titles)
            lw_field_write_figure(out, field);
        else
            lw_write_text(out, field->key);
        lw_write_char(out, ',');
    }
    if (csv->has_titles)
        write_reasons(out, &csv->row);
    else
        lw_write_text(out, "unknown");
    lw_write_char(out, '\n');
    csv->has_titles = true;
    csv->row.count = 0;
}
