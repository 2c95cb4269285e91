#include "cli/bench/command/collect/reading.h"

#include "base/array.h"
#include "profile/collected_key.h"

#include <stdlib.h>

uint32_t cli_reading_place(struct cli_reading *reading, enum lw_collected_kind kind,
                           uint32_t parent, const char *name, const char *set)
{
    uint64_t key = lw_collected_key(
        kind, parent == LW_NO_INDEX ? NULL : &reading->items[parent].key, name, set);
    uint32_t at = lw_index_get_or_put(&reading->by_key, key, reading->count);
    if (at != reading->count)
        return at;
    struct cli_item *item = LW_PUSH(reading->items, reading->count);
    if (!item)
        return LW_NO_INDEX;
    *item = (struct cli_item){kind, name, set, parent, key, {.calls.p99 = NAN}, LW_NO_INDEX};
    return at;
}

static uint32_t add_calls(struct cli_reading *reading, enum lw_collected_kind kind, uint32_t parent,
                          const char *name, const char *set, const struct lw_calls *calls)
{
    uint32_t at = cli_reading_place(reading, kind, parent, name, set);
    if (at != LW_NO_INDEX)
        lw_calls_add(&reading->items[at].figures.calls, calls);
    return at;
}

static bool add_scopes(struct cli_reading *reading, const struct lapwing_profile *profile)
{
    uint32_t *places = calloc(profile->scope_count + 1, sizeof *places);
    bool ok = places != NULL;
    for (size_t i = 0; ok && i < profile->scope_count; i++) {
        const struct lw_scope *scope = &profile->scopes[i];
        uint32_t parent = scope->parent == LW_NO_INDEX ? LW_NO_INDEX : places[scope->parent];
        places[i] = add_calls(reading, LW_COLLECTED_SCOPE, parent, lw_scope_flat_name(scope), "",
                              &scope->calls);
        ok = places[i] != LW_NO_INDEX;
    }
    free(places);
    return ok;
}

static bool add_phase(struct cli_reading *reading, const struct lw_phase *phase)
{
    uint32_t at = cli_reading_place(reading, LW_COLLECTED_PHASE, LW_NO_INDEX, phase->name,
                                    phase->candidate ? phase->candidate : "");
    if (at != LW_NO_INDEX)
        reading->items[at].figures = lw_phase_as_repeat(phase);
    return at != LW_NO_INDEX;
}

static bool add_stat(struct cli_reading *reading, const struct lw_stat *stat)
{
    return stat->only_scopes || lw_stat_is_empty(stat) ||
           add_calls(reading, stat->of_values ? LW_COLLECTED_VALUES : LW_COLLECTED_DURATIONS,
                     LW_NO_INDEX, stat->name, stat->set, &stat->calls) != LW_NO_INDEX;
}

bool cli_reading_fill(struct cli_reading *reading, const struct lapwing_profile *profile)
{
    *reading = (struct cli_reading){0};
    bool ok = add_scopes(reading, profile);
    for (size_t i = 0; ok && i < profile->phase_count; i++)
        ok = add_phase(reading, &profile->phases[i]);
    for (size_t i = 0; ok && i < profile->stat_count; i++)
        ok = add_stat(reading, &profile->stats[i]);
    for (size_t i = 0; ok && i < profile->counter_count; i++)
        ok = add_calls(reading, LW_COLLECTED_COUNTER, LW_NO_INDEX, profile->counters[i].name, "",
                       &profile->counters[i].calls) != LW_NO_INDEX;
    return ok;
}

void cli_reading_free(struct cli_reading *reading)
{
    free(reading->items);
    lw_index_free(&reading->by_key);
}
