#include "cli/bench/candidates.h"

#include "cli/bench/script.h"
#include "cli/cli.h"
#include "cli/options/bench_runtimes.h"

#include "text/secrets.h"
#include "text/typed.h"

#include <stdlib.h>
#include <string.h>

static bool names_key(const char *text, const char *key)
{
    size_t length = strlen(key);
    return *text == '{' && strncmp(text + 1, key, length) == 0 && text[length + 1] == '}';
}

const struct cli_binding *cli_binding_at(const struct cli_bindings *bindings, const char *text)
{
    for (size_t i = 0; i < bindings->count; i++)
        if (names_key(text, bindings->items[i].key))
            return &bindings->items[i];
    return NULL;
}

static void write_applied(FILE *stream, const struct cli_bindings *bindings, const char *text)
{
    while (*text) {
        const struct cli_binding *binding = cli_binding_at(bindings, text);
        if (binding)
            fputs(binding->value, stream);
        else
            fputc(*text, stream);
        text += binding ? strlen(binding->key) + 2 : 1;
    }
}

char *cli_bindings_apply(const struct cli_bindings *bindings, const char *text)
{
    char *applied = NULL;
    size_t size;
    FILE *stream = open_memstream(&applied, &size);
    if (stream) {
        write_applied(stream, bindings, text);
        fclose(stream);
    }
    return applied;
}

static bool mentions(const char *text, const char *key)
{
    for (; text && *text; text++)
        if (names_key(text, key))
            return true;
    return false;
}

static const char *text_for(const struct cli_texts *texts, size_t subject)
{
    return texts->count ? texts->items[texts->count > 1 ? subject : 0] : NULL;
}

/* A command that never mentions a key would only be repeated by it. */
static bool applies(const struct cli_bench_options *options, size_t subject, const char *key)
{
    return !options->commands || mentions(options->subjects.items[subject], key) ||
           mentions(text_for(&options->setups, subject), key) ||
           mentions(text_for(&options->prepares, subject), key) ||
           mentions(text_for(&options->inputs, subject), key) ||
           mentions(text_for(&options->outputs, subject), key);
}

/* It stops counting once past the limit. */
static size_t count_variants(const struct cli_bench_options *options, size_t subject)
{
    size_t count = 1;
    for (size_t i = 0; i < options->sweep_count && count <= CLI_MAX_CANDIDATES; i++)
        if (applies(options, subject, options->sweeps[i].key))
            count *= options->sweeps[i].values.count;
    return count;
}

/* The last sweep changes fastest. */
static struct cli_bindings bind(const struct cli_bench_options *options, size_t subject,
                                size_t variant)
{
    struct cli_bindings bindings = {0};
    size_t stride = count_variants(options, subject);
    for (size_t i = 0; i < options->sweep_count; i++) {
        const struct cli_sweep *sweep = &options->sweeps[i];
        if (!applies(options, subject, sweep->key))
            continue;
        stride /= sweep->values.count;
        bindings.items[bindings.count++] = (struct cli_binding){
            sweep->key, sweep->values.items[variant / stride % sweep->values.count]};
    }
    return bindings;
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A model goes by its file's name, unless another in a different folder has the same. The variants
 * of a lone model go by their values alone. */
static const char *subject_name(const struct cli_bench_options *options, size_t subject)
{
    const char *typed = options->subjects.items[subject];
    if (options->names.count)
        return options->names.items[subject];
    if (options->commands)
        return typed;
    if (options->subjects.count == 1 && count_variants(options, subject) > 1)
        return "";
    for (size_t i = 0; i < options->subjects.count; i++) {
        const char *other = options->subjects.items[i];
        if (strcmp(other, typed) != 0 && strcmp(file_name(other), file_name(typed)) == 0)
            return typed;
    }
    return file_name(typed);
}

/* `command` is null, or is what `pattern` became. KEY=VALUE follows for each value that the name
 * does not show. */
static char *make_name(const char *pattern, const char *command,
                       const struct cli_bindings *bindings)
{
    char *name = NULL;
    size_t size;
    FILE *stream = open_memstream(&name, &size);
    if (!stream)
        return NULL;
    if (command)
        fputs(command, stream);
    else
        write_applied(stream, bindings, pattern);
    for (size_t i = 0; i < bindings->count; i++)
        if (!mentions(pattern, bindings->items[i].key))
            fprintf(stream, "%s%s=%s", ftell(stream) ? " " : "", bindings->items[i].key,
                    bindings->items[i].value);
    fclose(stream);
    return name;
}

static bool read_items(struct cli_candidate *candidate, struct cli_bench_options *options)
{
    char *text = cli_bindings_apply(&candidate->bindings, options->items);
    if (!text)
        return CLI_REFUSE("out of memory");
    bool valid = (lw_parse_number(text, &candidate->items) && candidate->items > 0) ||
                 CLI_REFUSE("--items takes a number above 0, not '%s'", text);
    free(text);
    return valid;
}

/* The copy owns its settings, and shares the rest. */
static bool make_model_options(struct cli_candidate *candidate, struct cli_bench_options *options,
                               const char *model)
{
    struct cli_bench_options *own = &candidate->options;
    *own = *options;
    own->model = model;
    own->setting_count = 0;
    own->settings = NULL;
    bool made = true;
    for (size_t i = 0; made && i < options->setting_count; i++) {
        const struct worker_setting *typed = &options->settings[i];
        made = cli_bench_setting_add_pair(own, typed->kind, typed->flag, typed->name, typed->value);
    }
    for (size_t i = 0; made && i < candidate->bindings.count; i++)
        made = cli_bench_options_sweep(own, candidate->bindings.items[i].key,
                                       candidate->bindings.items[i].value);
    return made;
}

static bool make_command(struct cli_candidate *candidate, struct cli_bench_options *options,
                         size_t subject)
{
    const struct {
        const struct cli_texts *typed;
        char *(*fill_in)(const struct cli_bindings *, const char *);
        char **text;
    } parts[] = {{&options->subjects, cli_script_expand, &candidate->command},
                 {&options->setups, cli_script_expand, &candidate->setup},
                 {&options->prepares, cli_script_expand, &candidate->prepare},
                 {&options->inputs, cli_bindings_apply, &candidate->input},
                 {&options->outputs, cli_bindings_apply, &candidate->output}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        const char *typed = text_for(parts[i].typed, subject);
        *parts[i].text = typed ? parts[i].fill_in(&candidate->bindings, typed) : NULL;
        if (typed && !*parts[i].text)
            return CLI_REFUSE("out of memory");
    }
    return true;
}

/* Only the typed texts show which sweeps are secret. */
static struct lw_secret_keys secret_keys(const struct cli_bench_options *options)
{
    const struct cli_texts typed[] = {options->subjects, options->setups, options->prepares};
    struct lw_secret_keys keys = {0};
    for (size_t i = 0; i < sizeof typed / sizeof *typed; i++)
        for (size_t j = 0; j < typed[i].count; j++)
            lw_secret_keys_learn(&keys, typed[i].items[j], strlen(typed[i].items[j]));
    return keys;
}

/* Whether it would be hidden whole in the benchmark's own command line. */
static bool is_secret(const struct cli_binding *binding, struct lw_secret_keys *keys)
{
    char text[256];
    snprintf(text, sizeof text, "%s=%s", binding->key, binding->value);
    char *shown = lw_without_secrets(text, strlen(text), keys);
    const char *equals = shown ? strchr(shown, '=') : NULL;
    bool secret = !equals || strncmp(equals + 1, LW_SECRET_MASK, strlen(LW_SECRET_MASK)) == 0;
    free(shown);
    return secret;
}

/* The name is stored in the recording, so a secret value is left out wherever its key stands. */
static char *name_without_secrets(const struct cli_bench_options *options, size_t subject,
                                  struct cli_bindings shown)
{
    struct lw_secret_keys keys = secret_keys(options);
    struct cli_bindings masks = {0};
    for (size_t i = 0; i < shown.count; i++)
        if (is_secret(&shown.items[i], &keys)) {
            shown.items[i].value = LW_SECRET_MASK;
            masks.items[masks.count++] = shown.items[i];
        }
    const char *pattern = subject_name(options, subject);
    bool is_command = options->commands && !options->names.count;
    char *masked = cli_bindings_apply(&masks, pattern);
    char *command = masked && is_command ? cli_script_expand(&shown, masked) : NULL;
    char *name = command || !is_command ? make_name(pattern, command, &shown) : NULL;
    char *hidden = name ? lw_without_secrets(name, strlen(name), &keys) : NULL;
    free(masked);
    free(command);
    free(name);
    return hidden;
}

static bool make_candidate(struct cli_candidate *candidate, struct cli_bench_options *options,
                           size_t subject, size_t variant)
{
    candidate->bindings = bind(options, subject, variant);
    if (!(options->commands
              ? make_command(candidate, options, subject)
              : make_model_options(candidate, options, options->subjects.items[subject])))
        return false;
    candidate->name = name_without_secrets(options, subject, candidate->bindings);
    if (!candidate->name)
        return CLI_REFUSE("out of memory");
    return !options->items || read_items(candidate, options);
}

static bool check_sweeps_apply(struct cli_bench_options *options)
{
    for (size_t i = 0; i < options->sweep_count; i++) {
        const char *key = options->sweeps[i].key;
        bool used = false;
        for (size_t subject = 0; subject < options->subjects.count; subject++)
            used |= applies(options, subject, key);
        if (!used)
            return CLI_REFUSE("--sweep has nothing to replace: put {%s} in a command", key);
    }
    return true;
}

static bool settle_runtimes(struct cli_candidates *candidates)
{
    struct cli_bench_options *each[CLI_MAX_CANDIDATES];
    for (size_t i = 0; i < candidates->count; i++)
        each[i] = &candidates->items[i].options;
    return cli_runtimes_settle(each, candidates->count);
}

bool cli_candidates_make(struct cli_candidates *candidates, struct cli_bench_options *options)
{
    *candidates = (struct cli_candidates){0};
    if (!check_sweeps_apply(options))
        return false;
    size_t total = 0;
    for (size_t subject = 0; subject < options->subjects.count; subject++)
        total += count_variants(options, subject);
    if (total < 1 || total > CLI_MAX_CANDIDATES)
        return CLI_REFUSE("bench takes from 1 to %d candidates", CLI_MAX_CANDIDATES);
    candidates->items = calloc(total, sizeof *candidates->items);
    if (!candidates->items)
        return CLI_REFUSE("out of memory");
    for (size_t subject = 0; subject < options->subjects.count; subject++)
        for (size_t variant = 0; variant < count_variants(options, subject); variant++)
            if (!make_candidate(&candidates->items[candidates->count++], options, subject, variant))
                return false;
    return options->commands || settle_runtimes(candidates);
}

void cli_candidates_free(struct cli_candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++) {
        struct cli_candidate *candidate = &candidates->items[i];
        for (size_t j = 0; j < candidate->options.setting_count; j++)
            free(candidate->options.settings[j].name);
        free(candidate->options.settings);
        free(candidate->name);
        free(candidate->command);
        free(candidate->setup);
        free(candidate->prepare);
        free(candidate->input);
        free(candidate->output);
    }
    free(candidates->items);
}
