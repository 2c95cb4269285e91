/* Scopes and counters. They cannot fail and need no initialisation.
 *
 *   LAPWING_SCOPE(name)                  times the rest of the block
 *   LAPWING_SCOPE_DYNAMIC(name)          the same, for a name made at run time
 *   LAPWING_SCOPE_SAMPLED(name, period)  counts every call and times about one in `period`
 *   LAPWING_BEGIN(name), LAPWING_END()   an explicit pair, on one thread
 *   LAPWING_NEXT(name)                   ends the innermost scope and begins its sibling
 *   LAPWING_LAP(name, number)            times the rest of the block as one pass of a step
 *   LAPWING_COUNTER(name, value)         records the current value of a quantity
 *   LAPWING_INSTANT(name)                marks this moment on the timeline
 *
 * A name is any C string, copied on first sight; a literal is the fastest. Past LAPWING_MAX_NAMES,
 * alike names that are made at run time share a row. Arguments are not evaluated while recording is
 * off. Names that end in an underscore serve the macros only. */
#ifndef LAPWING_SCOPE_H
#define LAPWING_SCOPE_H

#include <lapwing/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A thread's place among its scopes. */
typedef struct lapwing_mark {
    uint32_t depth_, phases_, generation_;
} lapwing_mark;

LAPWING_OPTIONAL_API lapwing_mark lapwing_scope_mark(void);

/* Ends every scope and phase that this thread has opened since the mark and not closed, as after a
 * longjmp or on an error path. They count as finished calls. */
LAPWING_OPTIONAL_API void lapwing_scope_unwind(lapwing_mark mark);

#ifdef LAPWING_DISABLE
/* clang-format off */
LAPWING_OPTIONAL_API lapwing_mark lapwing_scope_mark(void)
{ lapwing_mark mark = {0, 0, 0}; return mark; }
LAPWING_OPTIONAL_API void lapwing_scope_unwind(lapwing_mark mark) { (void)mark; }
/* clang-format on */
#endif

/* One place in the source. It caches its name's key, unless the name can vary. */
typedef struct lapwing_site_ {
    uint64_t key;
} lapwing_site_;
#define LAPWING_SITE_VARIES_ 1

LAPWING_DATA extern int lapwing_on_;

/* The open calls return a token for lapwing_scope_close_, or 0 if there is nothing to close. */
LAPWING_API uint32_t lapwing_scope_open_(lapwing_site_ *site, const char *name);
LAPWING_API uint32_t lapwing_scope_open_dynamic_(const char *name);
LAPWING_API uint32_t lapwing_scope_open_sampled_(lapwing_site_ *site, const char *name,
                                                 uint32_t period);
LAPWING_API uint32_t lapwing_scope_open_lap_(lapwing_site_ *site, const char *name,
                                             uint64_t number);
LAPWING_API void lapwing_scope_close_(uint32_t token);
LAPWING_API void lapwing_scope_close_sampled_(uint32_t token);
LAPWING_API void lapwing_scope_begin_(lapwing_site_ *site, const char *name);
LAPWING_API void lapwing_scope_next_(lapwing_site_ *site, const char *name);
LAPWING_API void lapwing_scope_end_(void);
LAPWING_API void lapwing_counter_set_(lapwing_site_ *site, const char *name, double value);
LAPWING_API void lapwing_instant_(lapwing_site_ *site, const char *name);

#ifdef __cplusplus
}
#endif

#define LAPWING_UNUSED_(argument) ((void)(0 ? ((void)(argument), 0) : 0))

#ifdef LAPWING_DISABLE

#define LAPWING_SCOPE(name) LAPWING_UNUSED_(name)
#define LAPWING_SCOPE_DYNAMIC(name) LAPWING_UNUSED_(name)
#define LAPWING_SCOPE_SAMPLED(name, period) (LAPWING_UNUSED_(name), LAPWING_UNUSED_(period))
#define LAPWING_BEGIN(name) LAPWING_UNUSED_(name)
#define LAPWING_NEXT(name) LAPWING_UNUSED_(name)
#define LAPWING_END() ((void)0)
#define LAPWING_LAP(name, number) (LAPWING_UNUSED_(name), LAPWING_UNUSED_(number))
#define LAPWING_INSTANT(name) LAPWING_UNUSED_(name)
#define LAPWING_COUNTER(name, value) (LAPWING_UNUSED_(name), LAPWING_UNUSED_(value))

#else

#define LAPWING_ON_() __atomic_load_n(&lapwing_on_, __ATOMIC_RELAXED)
#define LAPWING_PASTE_(left, right) left##right
#define LAPWING_JOIN_(left, right) LAPWING_PASTE_(left, right)
#define LAPWING_UNIQUE_(stem) LAPWING_JOIN_(stem, __COUNTER__)

/* Settled as a constant expression, before inlining: a wrapper's parameter counts as varying. */
#ifdef __cplusplus
template <bool Fixed> struct lapwing_first_key_ {
    static constexpr uint64_t value = Fixed ? 0 : LAPWING_SITE_VARIES_;
};
#define LAPWING_SITE_(site, name) \
    static lapwing_site_ site = {lapwing_first_key_<__builtin_constant_p(name) != 0>::value}
#else
#define LAPWING_SITE_(site, name) \
    static lapwing_site_ site = {__builtin_constant_p(name) ? 0 : LAPWING_SITE_VARIES_}
#endif

/* LAPWING_GUARD_ calls `close` with a non-zero `value` when the block is left. */
#ifdef __cplusplus
template <typename Token, void (*Close)(Token)> struct lapwing_guard_ {
    explicit lapwing_guard_(Token opened) : token(opened)
    {
    }
    lapwing_guard_(const lapwing_guard_ &) = delete;
    lapwing_guard_ &operator=(const lapwing_guard_ &) = delete;
    ~lapwing_guard_()
    {
        if (token)
            Close(token);
    }
    Token token;
};
#define LAPWING_GUARD_(type, close, value) \
    const lapwing_guard_<type, close> LAPWING_UNIQUE_(lapwing_guard_at_)(value)
#else
static inline void lapwing_scope_close_if_open_(const uint32_t *token)
{
    if (*token)
        lapwing_scope_close_(*token);
}
static inline void lapwing_scope_close_sampled_if_open_(const uint32_t *token)
{
    if (*token)
        lapwing_scope_close_sampled_(*token);
}
#define LAPWING_GUARD_(type, close, value)                                                      \
    __attribute__((cleanup(close##if_open_), unused)) type LAPWING_UNIQUE_(lapwing_guard_at_) = \
        value
#endif

#define LAPWING_BLOCK_(open) \
    LAPWING_GUARD_(uint32_t, lapwing_scope_close_, (LAPWING_ON_() ? (open) : 0U))
#define LAPWING_SCOPE_AT_(site, name) \
    LAPWING_SITE_(site, name);        \
    LAPWING_BLOCK_(lapwing_scope_open_(&(site), name))
#define LAPWING_SAMPLED_AT_(site, name, period)            \
    LAPWING_SITE_(site, name);                             \
    LAPWING_GUARD_(uint32_t, lapwing_scope_close_sampled_, \
                   (LAPWING_ON_() ? lapwing_scope_open_sampled_(&(site), name, period) : 0U))
#define LAPWING_LAP_AT_(site, name, number) \
    LAPWING_SITE_(site, name);              \
    LAPWING_BLOCK_(lapwing_scope_open_lap_(&(site), name, LAPWING_AS_(uint64_t, number)))
#define LAPWING_CALL_AT_(name, call)       \
    do {                                   \
        LAPWING_SITE_(lapwing_here, name); \
        if (LAPWING_ON_())                 \
            (call);                        \
    } while (0)

#define LAPWING_SCOPE(name) LAPWING_SCOPE_AT_(LAPWING_UNIQUE_(lapwing_site_at_), name)
#define LAPWING_SCOPE_DYNAMIC(name) LAPWING_BLOCK_(lapwing_scope_open_dynamic_(name))
#define LAPWING_SCOPE_SAMPLED(name, period) \
    LAPWING_SAMPLED_AT_(LAPWING_UNIQUE_(lapwing_site_at_), name, period)
#define LAPWING_BEGIN(name) LAPWING_CALL_AT_(name, lapwing_scope_begin_(&lapwing_here, name))
#define LAPWING_NEXT(name) LAPWING_CALL_AT_(name, lapwing_scope_next_(&lapwing_here, name))
#define LAPWING_END() (LAPWING_ON_() ? lapwing_scope_end_() : (void)0)
#define LAPWING_LAP(name, number) LAPWING_LAP_AT_(LAPWING_UNIQUE_(lapwing_site_at_), name, number)
#define LAPWING_INSTANT(name) LAPWING_CALL_AT_(name, lapwing_instant_(&lapwing_here, name))
#define LAPWING_COUNTER(name, value) \
    LAPWING_CALL_AT_(name, lapwing_counter_set_(&lapwing_here, name, LAPWING_AS_(double, value)))

#ifdef __cplusplus
#define LAPWING_AS_(type, value) static_cast<type>(value)
#else
#define LAPWING_AS_(type, value) ((type)(value))
#endif

#endif

#endif
