/* LAPWING_SCOPE_WITH. The block is always a scope of the tree. With a set or an earlier stamp, its
 * stat is kept beside the tree, since time before the block is no part of the scopes around it. */
#include "api/slow_log.h"
#include "record/jumps.h"
#include "record/late_call.h"
#include "record/recorder.h"
#include "record/scope.h"
#include "record/stat.h"

enum {
    SHORT_INFO_BYTES = 16
};

struct __attribute__((may_alias)) state {
    struct lw_node *node; /* Null if the scope or its stat was dropped. */
    lapwing_stat *stat;   /* Null if `key` leads to it. */
    uint64_t key;
    int64_t head_start_ns;
    uint64_t start;
    bool is_stat_apart;
    uint32_t generation;
};
static_assert(sizeof(struct state) <= sizeof((lapwing_timer_ *)0)->state, "fits");

static struct state *state_of(lapwing_timer_ *timer)
{
    return (struct state *)timer->state;
}

/* A short text is copied sooner than the C library is called. */
static LW_INLINE void copy_info(lapwing_timer_ *timer)
{
    const char *info = timer->options.info ? timer->options.info : "";
#pragma GCC unroll 16
    for (size_t i = 0; i < SHORT_INFO_BYTES; i++) {
        char byte = info[i];
        timer->info[i] = byte;
        if (!byte)
            return;
    }
    size_t length = lw_text_kept_length(info, LAPWING_INFO_LIMIT);
    timer->info[length] = '\0';
    memcpy(timer->info, info, length);
}

static LW_APART void open_with_any_options(lapwing_timer_ *timer, const char *name)
{
    const char *set = timer->options.set;
    int64_t since_ns = timer->options.since_ns;
    const char *text = lw_name_or_null(name);
    uint64_t hash = lw_hash_text(text);
    bool stat_apart = (set && *set) || since_ns > 0;
    bool needs_stat = stat_apart || timer->options.threshold_ns > 0;
    struct state *state = state_of(timer);
    *state = (struct state){.stat = needs_stat ? lw_stat_handle_or_merged(set, text, hash) : NULL,
                            .generation = lw_recorder_generation()};
    if (!name)
        lw_store_count(LW_INCIDENT_NULL_NAME);
    if (timer->options.threshold_ns > 0)
        copy_info(timer);
    if (since_ns > 0) {
        int64_t now = lw_os_monotonic_ns();
        if (since_ns > now) {
            lw_store_count(LW_INCIDENT_FUTURE_STAMP);
            timer->options.since_ns = now;
        }
        state->head_start_ns = now - timer->options.since_ns;
    }

    timer->token =
        lw_scope_open_known(lw_key(hash, stat_apart ? LW_NODE_TIMER : LW_NODE_BLOCK), text);
    if (timer->token && state->stat && lw_fast_cursor() != LW_DROPPING) {
        state->node = lw_node_open_at(lw_fast_cursor());
        state->start = state->node->start;
        state->is_stat_apart = stat_apart;
        if (state->node->key == lw_key(state->stat->key, LW_NODE_BLOCK) && !state->node->name_cut)
            lw_node_tail(state->node)->has_stat_handle = true;
    }
}

/* With only a threshold, a guessed path needs neither its hash nor, until a call is slow, its stat.
 */
LW_HOT void lapwing_timer_open_(lapwing_timer_ *timer, const char *name)
{
    if (lw_may_have_forked() ||
        LW_UNLIKELY(!name || timer->options.set || timer->options.since_ns)) {
        open_with_any_options(timer, name);
        return;
    }
    struct lw_node *node = lw_node_guessed_at(lw_fast_cursor());
    if (LW_UNLIKELY(node->kind != LW_NODE_BLOCK || !lw_node_tail(node)->has_stat_handle ||
                    strcmp(node->name, name) != 0)) {
        open_with_any_options(timer, name);
        return;
    }
    copy_info(timer);
    timer->token = lw_scope_start_found(node);
    *state_of(timer) = (struct state){
        .node = node, .key = node->key, .start = node->start, .generation = lw_local.generation};
}

/* Whether the node will hold this call's length once it is closed. If not, the call is ending out
 * of turn, and the node may have another call or be gone. */
static bool is_in_turn(const lapwing_timer_ *timer, const struct lw_node *node)
{
    const struct lw_node *innermost = lw_node_open_at(lw_cursor());
    return innermost->token == timer->token &&
           (innermost == node || lw_token_ring_has(innermost, node));
}

static uint64_t close_out_of_turn(const lapwing_timer_ *timer, const struct state *state)
{
    uint64_t unwound_at = lw_late_call_cancelled_at(timer->token);
    uint64_t ticks = lw_jumps_elapsed(state->start, unwound_at ? unwound_at : lw_ticks_in_order());
    lapwing_scope_close_(timer->token);
    return ticks;
}

static LW_APART void count_call(const lapwing_timer_ *timer, const struct state *state,
                                uint64_t ticks)
{
    int64_t duration_ns = state->head_start_ns + lw_clock_ns_in(ticks);
    int64_t since_ns = timer->options.since_ns;
    if (since_ns > 0)
        lapwing_stat_add_interval(state->stat, since_ns, since_ns + duration_ns);
    else if (state->is_stat_apart)
        lapwing_stat_add_duration(state->stat, duration_ns);

    int64_t threshold_ns = timer->options.threshold_ns;
    if (threshold_ns <= 0 || duration_ns <= threshold_ns)
        return;
    const lapwing_stat *stat = state->stat ? state->stat : lw_stat_handle_of_scope(state->key);
    lw_stat_count_slow(stat);
    lw_slow_log_report(&(lapwing_slow_call){.size = sizeof(lapwing_slow_call),
                                            .set = stat->set,
                                            .name = stat->name,
                                            .info = timer->info,
                                            .duration_ns = duration_ns,
                                            .threshold_ns = threshold_ns});
}

static LW_APART void close_with_any_options(lapwing_timer_ *timer, const struct state *state)
{
    if (!state->node || state->generation != lw_recorder_generation()) {
        lapwing_scope_close_(timer->token);
    } else if (is_in_turn(timer, state->node)) {
        lapwing_scope_close_(timer->token);
        count_call(timer, state, state->node->tally.last);
    } else {
        count_call(timer, state, close_out_of_turn(timer, state));
    }
}

LW_HOT void lapwing_timer_close_(lapwing_timer_ *timer)
{
    const struct state *state = state_of(timer);
    const struct lw_node *node = state->node;
    if (lw_may_have_forked() ||
        LW_UNLIKELY(state->stat || node != lw_node_open_at(lw_fast_cursor()) ||
                    node->token != timer->token)) {
        close_with_any_options(timer, state);
        return;
    }
    lapwing_scope_close_(timer->token);
    if (LW_UNLIKELY(!lw_clock_is_surely_within(node->tally.last, timer->options.threshold_ns)))
        count_call(timer, state, node->tally.last);
}
