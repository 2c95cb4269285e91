#include "cli/options/formats.h"

#include "cli/cli.h"
#include "cli/options/values.h"

#include "render/section_table.h"
#include "text/typed.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Plain text under one of these would only be a file that nothing opens. */
#define FOREIGN_EXTENSIONS "gz jpeg jpg pdf png svg tsv xls xlsx xml yaml yml zip"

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

static const struct lw_format *with_extension(const char *extension)
{
    for (size_t i = 0; i < lw_format_count; i++)
        if (lw_is_word(extension, lw_formats[i].extensions))
            return &lw_formats[i];
    return NULL;
}

/* Whether the name's last words between dots are `ending`, as in trace.json or run.trace.json. */
static bool has_ending(const char *path, const char *ending)
{
    const char *name = last_part(path);
    size_t length = strlen(name);
    const char *tail = name + length - (length < strlen(ending) ? 0 : strlen(ending));
    return strcasecmp(tail, ending) == 0 && (tail == name || tail[-1] == '.');
}

bool cli_format_find(const char *name, lapwing_format *found)
{
    const struct lw_format *format = with_extension(name + (*name == '.'));
    for (size_t i = 0; i < lw_format_count; i++)
        if (lw_is_word(name, lw_formats[i].name))
            format = &lw_formats[i];
    if (format)
        *found = format->format;
    return format != NULL;
}

int cli_format_choose(const char *name, const char *file, lapwing_format *format)
{
    if (name)
        return cli_format_find(name, format) ? CLI_OK
                                             : cli_fail("unknown format '%s': choose %s", name,
                                                        cli_choices_list(cli_format_choice).text);
    file = file ? file : "";
    const char *extension = has_ending(file, "pb.gz") ? "pprof" : extension_of(file);
    if (lw_is_word(extension, FOREIGN_EXTENSIONS))
        return cli_fail("cannot write a .%s file: end its name in .html, .md, .json or .txt",
                        extension);
    const struct lw_format *found = with_extension(extension);
    *format = !found                           ? LAPWING_FORMAT_TEXT
              : has_ending(file, "trace.json") ? LAPWING_FORMAT_CHROME
                                               : found->format;
    return CLI_OK;
}

int cli_format_check_output(lapwing_format format, const char *file)
{
    if ((file && strcmp(file, "-") != 0) || !isatty(STDOUT_FILENO))
        return CLI_OK;
    if (format == LAPWING_FORMAT_PPROF)
        return cli_fail("a pprof profile is binary: save it with -o FILE, such as cpu.pprof");
    if (format == LW_FORMAT_HTML && !file)
        return cli_fail("a page is for a browser: send it to a file, as with > report.html");
    return CLI_OK;
}

bool cli_names_a_document(const char *path)
{
    const char *extension = extension_of(path);
    return with_extension(extension) || lw_is_word(extension, FOREIGN_EXTENSIONS);
}

const char *cli_format_name(lapwing_format format)
{
    return lw_format_of(format)->name;
}

struct cli_phrase cli_format_extension(lapwing_format format)
{
    struct cli_phrase first;
    const char *all = lw_format_of(format)->extensions;
    snprintf(first.text, sizeof first.text, "%.*s", (int)strcspn(all, " "), all);
    return first;
}

const char *cli_format_choice(size_t index)
{
    return index < lw_format_count ? lw_formats[index].name : NULL;
}

const char *cli_view_choice(size_t view)
{
    const struct lw_section *section = lw_section_of_view((lapwing_view)view);
    return view == LAPWING_VIEW_DEFAULT ? "" : section ? section->name : NULL;
}

int cli_view_choose(const char *name, lapwing_view *found)
{
    int view = cli_choice_find(cli_view_choice, name);
    if (view < 0)
        return cli_fail("unknown view '%s': choose %s", name,
                        cli_choices_list(cli_view_choice).text);
    *found = (lapwing_view)view;
    return CLI_OK;
}
