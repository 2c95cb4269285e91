#include "support/support.h"

#include <inttypes.h>
#include <math.h>

enum {
    LONGEST_PATH = 64
};

static lapwing_profile *current;

const struct lapwing_profile *profile(void)
{
    return current;
}

const struct lapwing_profile *capture(void)
{
    lapwing_profile_free(current);
    assert_int_equal(lapwing_profile_capture(&current), 0);
    return current;
}

const struct lapwing_profile *load(const char *path)
{
    lapwing_profile_free(current);
    assert_int_equal(lapwing_profile_open(path, &current), 0);
    return current;
}

static _Noreturn void fail_to_find(const char *kind, const char *name)
{
    fail_msg("there is no %s \"%.200s\" (warnings: %s)", kind, name, warning_codes());
    abort();
}

static int find_scope(const char *path, lapwing_scope_figures *figures)
{
    char text[4096];
    snprintf(text, sizeof text, "%s", path);
    const char *names[LONGEST_PATH];
    size_t length = 0;
    for (char *rest = text; rest && length < LONGEST_PATH;)
        names[length++] = strsep(&rest, "/");
    *figures = (lapwing_scope_figures)LAPWING_INIT(lapwing_scope_figures);
    return lapwing_profile_scope(current, names, length, figures);
}

bool has_scope(const char *path)
{
    lapwing_scope_figures figures;
    return find_scope(path, &figures) == 0;
}

lapwing_scope_figures scope(const char *path)
{
    lapwing_scope_figures figures;
    if (find_scope(path, &figures) != 0)
        fail_to_find("path", path);
    return figures;
}

lapwing_scope_figures flat(const char *name)
{
    lapwing_scope_figures figures = LAPWING_INIT(lapwing_scope_figures);
    if (lapwing_profile_flat(current, name, &figures) != 0)
        fail_to_find("name", name);
    return figures;
}

const struct lw_counter *counter(const char *name)
{
    for (size_t i = 0; i < current->counter_count; i++)
        if (strcmp(current->counters[i].name, name) == 0)
            return &current->counters[i];
    fail_to_find("counter", name);
}

const char *warning(const char *code)
{
    for (size_t i = 0; i < current->warning_count; i++)
        if (strcmp(current->warnings[i].code, code) == 0)
            return current->warnings[i].message;
    fail_to_find("warning", code);
}

/* Starts `*text` afresh. It is complete once the stream is closed. */
static FILE *rewrite(char **text)
{
    static size_t length;
    free(*text);
    FILE *stream = open_memstream(text, &length);
    assert_non_null(stream);
    return stream;
}

const char *tree_text(void)
{
    static char *text;
    FILE *stream = rewrite(&text);
    const char *names[LONGEST_PATH] = {0};
    lapwing_scope_figures figures = LAPWING_INIT(lapwing_scope_figures);
    for (size_t i = 0; lapwing_profile_scope_at(current, i, &figures) == 0; i++) {
        assert_true(figures.depth < LONGEST_PATH);
        names[figures.depth] = figures.name;
        fputs(i ? " " : "", stream);
        for (size_t depth = 0; depth < figures.depth; depth++)
            fprintf(stream, "%s/", names[depth]);
        fprintf(stream, "%s:%" PRIu64, figures.name, figures.count);
        if (figures.open)
            fprintf(stream, "+%" PRIu64, figures.open);
    }
    fclose(stream);
    return text;
}

const char *warning_codes(void)
{
    static char *text;
    FILE *stream = rewrite(&text);
    for (size_t i = 0; i < current->warning_count; i++)
        fprintf(stream, "%s%s", i ? " " : "", current->warnings[i].code);
    fclose(stream);
    return text;
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text);
    _fail(file, line);
}

void check_near(double actual, double expected, double tolerance, const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance * fabs(expected))
        return;
    print_error("%.17g is not within %g%% of %.17g\n", actual, tolerance * 100, expected);
    _fail(file, line);
}
