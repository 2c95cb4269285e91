#include "api/ranges.h"

#include "api/private.h"
#include "api/range_names.h"
#include "record/recorder.h"
#include "record/stat.h"
#include "record/thread.h"

/* Room for a name that is then cut, and told from others by its hash. */
enum {
    JOINED_BYTES = 2 * LW_NAME_LIMIT + 4
};

static const lapwing_stat *intern(const char *text)
{
    return lw_stat_handle(NULL, text, lw_hash_text(text));
}

static const lapwing_stat *intern_message(const char *text)
{
    return lw_stat_handle_or_merged(NULL, text, lw_hash_text(text));
}

static const char *message_of(const struct lw_range_name *name)
{
    return name->interned ? name->interned->name : name->text;
}

static const char *join(const struct lw_range_name *name, char joined[static JOINED_BYTES])
{
    if (!name->domain)
        return message_of(name);
    char *end = mempcpy(joined, name->domain->name, strlen(name->domain->name));
    *end++ = ':';
    *(char *)mempcpy(end, message_of(name), strnlen(message_of(name), LW_NAME_LIMIT + 1)) = '\0';
    return joined;
}

/* Made from the parts, so that a name is joined only after a wrong guess. It is inverted, so that
 * LAPWING_NEXT cannot take a range for a sibling of the same name. */
static uint64_t key_of(const lapwing_stat *domain, uint64_t message_hash)
{
    uint64_t key = ~lw_key(message_hash, LW_NODE_ROOT);
    return lw_key(domain ? key + 3 * domain->key : key, LW_NODE_RANGE);
}

/* Says which domain a node's name begins with. */
static uint32_t tag_of(const lapwing_stat *domain)
{
    return (uint32_t)(uintptr_t)domain;
}

/* A name with serial numbers never matches a guess, so only this path need look for them. */
static LW_APART enum lw_incident open_unguessed(struct lw_range *range,
                                                const struct lw_range_name *given)
{
    char joined[JOINED_BYTES], room[LW_NAME_LIMIT + 2];
    struct lw_range_name plain = *given;
    const struct lw_range_name *name = &plain;
    if (!plain.interned)
        plain.text = lw_range_name_without_ids(plain.text, room, sizeof room);
    uint64_t key =
        key_of(name->domain, name->interned ? name->interned->key : lw_hash_text(name->text));
    enum lw_incident outcome = lw_scope_open_range(range, key, join(name, joined));
    if (range->node && range->node->key == key) /* A merged row may lack the domain. */
        lw_node_tail(range->node)->domain_tag = tag_of(name->domain);
    return outcome;
}

/* Comparing with the guess's name is quicker than hashing. A handle's set follows its name. */
static LW_APART enum lw_incident open_text(struct lw_range *range, const struct lw_range_name *name,
                                           struct lw_node *guess)
{
    const lapwing_stat *domain = name->domain;
    ptrdiff_t prefix = domain ? domain->set - domain->name : 0;
    if (LW_UNLIKELY(guess->kind != LW_NODE_RANGE || guess->name_cut ||
                    lw_node_tail(guess)->domain_tag != tag_of(domain) ||
                    strcmp(guess->name + prefix, name->text) != 0))
        return open_unguessed(range, name);
    return lw_range_open_guessed(range, guess);
}

static LW_HOT enum lw_incident open_range(struct lw_range *range, const struct lw_range_name *name)
{
    if (lw_may_have_forked())
        return open_unguessed(range, name);
    struct lw_node *guess = lw_node_guessed_at(lw_fast_cursor());
    if (!name->interned)
        return open_text(range, name, guess);
    if (LW_UNLIKELY(guess->key != key_of(name->domain, name->interned->key)))
        return open_unguessed(range, name);
    return lw_range_open_guessed(range, guess);
}

static lapwing_span begin_span(const char *set, const struct lw_range_name *name)
{
    char joined[JOINED_BYTES];
    const char *text = join(name, joined);
    return lapwing_span_begin(lw_stat_handle_or_merged(set, text, lw_hash_text(text)));
}

static void mark(const char *set, const struct lw_range_name *name)
{
    char joined[JOINED_BYTES];
    const char *text = join(name, joined);
    lapwing_instant_(NULL, text);
    lapwing_stat_add_value(lw_stat_handle_or_merged(set, text, lw_hash_text(text)), 1);
}

static void name_thread(int64_t id, const char *name)
{
    if (!lw_is_busy() && lw_recorder_start())
        lw_thread_give_name(id ? id : lw_os_thread_id(), name);
}

/* A forked child's first call may be a stray one. */
static void count(enum lw_incident incident)
{
    if (!lw_is_busy())
        lw_recorder_start();
    lw_store_count(incident);
}

const struct lw_range_calls *lapwing_private_range_calls(const char *version)
{
    static const struct lw_range_calls calls = {.intern = intern,
                                                .intern_message = intern_message,
                                                .open = open_range,
                                                .close = lw_range_close,
                                                .begin_span = begin_span,
                                                .end_span = lapwing_span_end,
                                                .mark = mark,
                                                .name_thread = name_thread,
                                                .count = count,
                                                .warn = lapwing_private_warn};
    if (strcmp(version, LW_VERSION) == 0)
        return lw_recorder_start() ? &calls : NULL;
    lapwing_private_warn(
        "nvtx_off", "NVTX ranges were not collected, since the program uses Lapwing " LW_VERSION
                    ". Run it with the lapwing command of that version.");
    return NULL;
}
