/* Uses every macro, with literals and with arguments that have side effects. Valid C and C++. */
#include <lapwing/lapwing.h>

static int evaluated;

static const char *name(void)
{
    evaluated++;
    return "made at run time";
}

static int value(void)
{
    return ++evaluated;
}

/* Its parameters are used by the macros alone, which must not make them look unused. */
static void literals(const char *dynamic, size_t depth, float load)
{
    LAPWING_PHASE("a literal name");
    LAPWING_SCOPE("a literal name");
    LAPWING_SCOPE_DYNAMIC(dynamic);
    LAPWING_SCOPE_SAMPLED("a literal name", 64);
    LAPWING_COUNTER("a literal name", depth);
    LAPWING_COUNTER("a literal name", load);
    LAPWING_BEGIN("a literal name");
    if (depth)
        LAPWING_NEXT("a literal name");
    else
        LAPWING_COUNTER("a literal name", 0.5);
    LAPWING_END();
}

static void side_effects(void)
{
    LAPWING_PHASE(name());
    LAPWING_SCOPE(name());
    LAPWING_SCOPE_DYNAMIC(name());
    LAPWING_SCOPE_SAMPLED(name(), 2);
    LAPWING_COUNTER(name(), value());
    LAPWING_BEGIN(name());
    LAPWING_NEXT(name());
    LAPWING_END();
}

int main(void)
{
#ifndef LAPWING_DISABLE
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    if (options.size != sizeof options || options.runs != 0)
        return 1;
#endif
    literals("dynamic", 1, 0.5F);
    side_effects();
    printf("%d arguments evaluated\n", evaluated);
    return 0;
}
