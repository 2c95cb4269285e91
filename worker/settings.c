#include "worker/settings.h"

#include <stdlib.h>
#include <string.h>

/* The texts follow, each with its NUL. A packed pointer says only whether it has one. */
struct packed {
    size_t head_bytes, item_bytes;
    struct worker_settings settings;
    struct worker_setting items[];
};

const struct worker_setting *worker_setting_find(const struct worker_settings *settings,
                                                 enum worker_setting_kind kind, const char *name)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct worker_setting *setting = &settings->items[i];
        if (setting->kind == kind && strcmp(setting->name, name) == 0)
            return setting;
    }
    return NULL;
}

const char *worker_optimize_name(enum worker_optimize level)
{
    static const char *const names[] = {"none", "basic", "extended", "all"};
    return names[level];
}

/* Replaces each text of the block by what `visit` gives for it. */
static void visit_texts(struct packed *packed, char *(*visit)(void *context, const char *text),
                        void *context)
{
    struct worker_settings *settings = &packed->settings;
    settings->candidate = visit(context, settings->candidate);
    settings->model = visit(context, settings->model);
    settings->provider = visit(context, settings->provider);
    settings->runtime_lib = visit(context, settings->runtime_lib);
    settings->language.prompt_file = visit(context, settings->language.prompt_file);
    for (size_t i = 0; i < settings->count; i++) {
        struct worker_setting *item = &packed->items[i];
        item->flag = visit(context, item->flag);
        item->name = visit(context, item->name);
        item->value = visit(context, item->value);
    }
}

static char *measure_text(void *bytes, const char *text)
{
    *(size_t *)bytes += text ? strlen(text) + 1 : 0;
    return (char *)text;
}

static char *put_text(void *cursor, const char *text)
{
    char **at = cursor;
    if (text)
        *at = stpcpy(*at, text) + 1;
    return (char *)text;
}

void *worker_settings_pack(const struct worker_settings *settings, size_t *bytes)
{
    *bytes = sizeof(struct packed) + settings->count * sizeof *settings->items;
    struct packed *fixed = malloc(*bytes);
    if (!fixed)
        return NULL;
    *fixed = (struct packed){sizeof *fixed, sizeof *fixed->items, *settings};
    for (size_t i = 0; i < settings->count; i++)
        fixed->items[i] = settings->items[i];
    visit_texts(fixed, measure_text, bytes);
    struct packed *whole = realloc(fixed, *bytes);
    if (whole)
        visit_texts(whole, put_text, (void *)&(char *){(char *)(whole->items + settings->count)});
    else
        free(fixed);
    return whole;
}

struct unread {
    char *at, *end;
    bool is_short;
};

static char *take_text(void *context, const char *packed_pointer)
{
    struct unread *unread = context;
    if (!packed_pointer)
        return NULL;
    char *text = unread->at, *nul = memchr(text, 0, (size_t)(unread->end - text));
    if (nul)
        unread->at = nul + 1;
    else
        unread->is_short = true;
    return text;
}

const struct worker_settings *worker_settings_unpack(void *block, size_t bytes)
{
    struct packed *packed = block;
    if (bytes < sizeof *packed || packed->head_bytes != sizeof *packed ||
        packed->item_bytes != sizeof *packed->items ||
        packed->settings.count > (bytes - sizeof *packed) / sizeof *packed->items)
        return NULL;
    packed->settings.items = packed->items;
    struct unread unread = {(char *)(packed->items + packed->settings.count), (char *)block + bytes,
                            false};
    visit_texts(packed, take_text, &unread);
    return unread.is_short || unread.at != unread.end ? NULL : &packed->settings;
}
