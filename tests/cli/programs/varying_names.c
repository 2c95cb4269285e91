/* One site, several names. After inlining each name looks constant, yet the site is shared. */
#include "print_calls.h"

#define WRAPPER static inline __attribute__((always_inline)) void

WRAPPER scope(const char *name)
{
    LAPWING_SCOPE(name);
}

WRAPPER sampled(const char *name)
{
    LAPWING_SCOPE_SAMPLED(name, 2);
}

WRAPPER begin(const char *name)
{
    LAPWING_BEGIN(name);
    LAPWING_END();
}

WRAPPER next(const char *name)
{
    LAPWING_BEGIN("before");
    LAPWING_NEXT(name);
    LAPWING_END();
}

WRAPPER dynamic(const char *name)
{
    LAPWING_SCOPE_DYNAMIC(name);
}

#define CALL_WITH_EACH_NAME(wrapper) \
    do {                             \
        LAPWING_SCOPE(#wrapper);     \
        wrapper("one");              \
        wrapper("two");              \
        wrapper("one");              \
    } while (0)

static void reused_buffer(void)
{
    LAPWING_SCOPE("buffer");
    static char name[] = "a";
    for (; name[0] < 'c'; name[0]++) {
        LAPWING_SCOPE(name);
    }
}

static void choice(void)
{
    LAPWING_SCOPE("choice");
    for (int turn = 0; turn < 3; turn++) {
        LAPWING_SCOPE(turn % 2 ? "odd" : "even");
    }
}

int main(void)
{
    CALL_WITH_EACH_NAME(scope);
    CALL_WITH_EACH_NAME(sampled);
    CALL_WITH_EACH_NAME(begin);
    CALL_WITH_EACH_NAME(next);
    CALL_WITH_EACH_NAME(dynamic);
    reused_buffer();
    choice();
    return print_calls();
}
