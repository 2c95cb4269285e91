#include "cli/html/document.h"

#include "cli/html/sources.h"

#include <lapwing/base.h>

#define LOADER "loader.js"

/* Nothing may be fetched. The loader makes a blob of each module, so that they can import. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta name=\"color-scheme\" content=\"light dark\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

static bool has_suffix(const struct cli_web_source *source, const char *suffix)
{
    return strcmp(strrchr(source->path, '.'), suffix) == 0;
}

static void write_sources(struct lw_buffer *out, const char *suffix)
{
    for (const struct cli_web_source *source = cli_web_sources; source->path; source++) {
        if (has_suffix(source, suffix))
            lw_write_text(out, (const char *)source->text);
    }
}

void cli_html_begin(struct lw_page *page, FILE *stream, const char *kind, const char *subject)
{
    struct lw_buffer *out = &page->out;
    lw_page_init_html(page, stream, &cli_html_form);
    lw_write_text(out, head);
    lw_write_text(out, "<title>");
    if (subject && *subject) {
        cli_html_text(out, subject, strlen(subject));
        lw_write_text(out, " · ");
    }
    lw_write_text(out, "Lapwing ");
    lw_write_text(out, kind);
    lw_write_text(out, "</title>\n<style>\n");
    write_sources(out, ".css");
    lw_write_text(out, "</style>\n</head>\n<body>\n<header><h1>");
    write_sources(out, ".svg");
    lw_write_text(out, "Lapwing <span>");
    lw_write_text(out, kind);
    lw_write_text(out, "</span></h1></header>\n<main>\n");
}

/* In JSON a "<" can only be in a string, where an escape means the same and ends no element. */
static ssize_t write_escaped(void *out, const char *bytes, size_t size)
{
    const char *end = bytes + size;
    for (const char *mark; (mark = memchr(bytes, '<', (size_t)(end - bytes))); bytes = mark + 1) {
        lw_write(out, bytes, (size_t)(mark - bytes));
        lw_write_text(out, "\\u003c");
    }
    lw_write(out, bytes, (size_t)(end - bytes));
    return (ssize_t)size;
}

void cli_html_data(struct lw_page *page, const char *name, cli_html_json_writer *write_json,
                   const void *context)
{
    struct lw_buffer *out = &page->out;
    cli_html_section(page, NULL, NULL);
    lw_write_text(out, "<script type=\"application/json\" data-name=\"");
    lw_write_text(out, name);
    lw_write_text(out, "\">");
    FILE *stream = fopencookie(out, "w", (cookie_io_functions_t){.write = write_escaped});
    int status = stream ? write_json(stream, context) : LAPWING_ERROR_MEMORY;
    if (status != 0)
        lw_buffer_fail(out, status);
    if (stream)
        fclose(stream);
    lw_write_text(out, "</script>\n");
}

static void write_modules(struct lw_buffer *out)
{
    for (const struct cli_web_source *source = cli_web_sources; source->path; source++) {
        if (!has_suffix(source, ".js"))
            continue;
        if (strcmp(source->path, LOADER) == 0) {
            lw_write_text(out, "<script type=\"module\">");
        } else {
            lw_write_text(out, "<script type=\"text/plain\" data-module=\"");
            lw_write_text(out, source->path);
            lw_write_text(out, "\">");
        }
        lw_write_text(out, (const char *)source->text);
        lw_write_text(out, "</script>\n");
    }
}

int cli_html_end(struct lw_page *page)
{
    struct lw_buffer *out = &page->out;
    cli_html_section(page, NULL, NULL);
    lw_write_text(out, "</main>\n<footer>Written by Lapwing ");
    lw_write_text(out, lapwing_version());
    lw_write_text(out, ". This file is complete in itself, and loads nothing.</footer>\n");
    write_modules(out);
    lw_write_text(out, "</body>\n</html>\n");
    return lw_buffer_finish(out);
}
