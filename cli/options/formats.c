#include "cli/options/formats.h"

#include "cli/cli.h"
#include "cli/html/document.h"

#include "text/typed.h"

#include <string.h>
#include <strings.h>

#define CHOICES "text, html, markdown, csv, json, folded, gbench, prometheus, perfetto or chrome"

/* Plain text under one of these would only be a file that nothing opens. */
#define FOREIGN_EXTENSIONS "gz jpeg jpg pdf png svg tsv xls xlsx xml yaml yml zip"

/* --format takes the extensions too. */
static const struct format {
    lapwing_format format;
    const char *name, *extensions;
} formats[] = {{LAPWING_FORMAT_TEXT, "text", "txt text log"},
               {CLI_FORMAT_HTML, "html", "html htm"},
               {LAPWING_FORMAT_MARKDOWN, "markdown", "md markdown"},
               {LAPWING_FORMAT_CSV, "csv", "csv"},
               {LAPWING_FORMAT_JSON, "json", "json"},
               {LAPWING_FORMAT_FOLDED, "folded", "folded collapsed"},
               {LAPWING_FORMAT_GBENCH, "gbench", ""},
               {LAPWING_FORMAT_PROMETHEUS, "prometheus", "prom"},
               {LAPWING_FORMAT_PERFETTO, "perfetto", "pftrace perfetto-trace perfetto"},
               {LAPWING_FORMAT_CHROME, "chrome", ""},
               {0}};

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *extension_of(const char *path)
{
    const char *name = last_part(path), *dot = strrchr(name, '.');
    return dot && dot > name ? dot + 1 : "";
}

static const struct format *with_extension(const char *extension)
{
    const struct format *format = formats;
    while (format->name && !lw_is_word(extension, format->extensions))
        format++;
    return format->name ? format : NULL;
}

/* Such as trace.json or run.trace.json. */
static bool names_a_chrome_trace(const char *path)
{
    const char *name = last_part(path), *ending = "trace.json";
    size_t length = strlen(name);
    const char *tail = name + length - (length < strlen(ending) ? 0 : strlen(ending));
    return strcasecmp(tail, ending) == 0 && (tail == name || tail[-1] == '.');
}

bool cli_format_find(const char *name, lapwing_format *found)
{
    const struct format *format = formats;
    while (format->name && !lw_is_word(name, format->name))
        format++;
    if (!format->name)
        format = with_extension(name + (*name == '.'));
    if (format)
        *found = format->format;
    return format != NULL;
}

int cli_format_choose(const char *name, const char *file, lapwing_format *format)
{
    if (name)
        return cli_format_find(name, format)
                   ? CLI_OK
                   : cli_fail("unknown format '%s': choose " CHOICES, name);
    file = file ? file : "";
    const char *extension = extension_of(file);
    if (lw_is_word(extension, FOREIGN_EXTENSIONS))
        return cli_fail("cannot write a .%s file: end its name in .html, .md, .json or .txt",
                        extension);
    const struct format *found = with_extension(extension);
    *format = !found                       ? LAPWING_FORMAT_TEXT
              : names_a_chrome_trace(file) ? LAPWING_FORMAT_CHROME
                                           : found->format;
    return CLI_OK;
}

bool cli_names_a_document(const char *path)
{
    const char *extension = extension_of(path);
    return with_extension(extension) || lw_is_word(extension, FOREIGN_EXTENSIONS);
}

const char *cli_format_name(lapwing_format format)
{
    const struct format *found = formats;
    while (found->name && found->format != format)
        found++;
    return found->name;
}
