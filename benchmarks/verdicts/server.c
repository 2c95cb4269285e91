/* Usage: server STEPS SAMPLE_STEPS
 * Ten scopes of equal work, of which `sample` has its own number of steps. It has every kind of row
 * that a gate tests: phases, nested scopes, a cold first call, many calls and a stat. */
#include "work.h"

#include <lapwing/lapwing.h>

#include <stdlib.h>

enum {
    TOKENS = 10,
    LAYERS = 4,
    COLD_FACTOR = 3
};

static volatile uint64_t result;

static void make_token(uint64_t steps, uint64_t sample_steps, int is_first)
{
    static const char *const layers[LAYERS] = {"layer 0", "layer 1", "layer 2", "layer 3"};
    LAPWING_SCOPE("token");
    for (int i = 0; i < LAYERS; i++) {
        LAPWING_SCOPE_DYNAMIC(layers[i]);
        LAPWING_BEGIN("attention");
        result = work(is_first && i == 0 ? COLD_FACTOR * steps : steps);
        LAPWING_NEXT("mlp");
        result = work(steps);
        LAPWING_END();
    }
    LAPWING_SCOPE("sample");
    result = work(sample_steps);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    uint64_t steps = strtoull(argv[1], NULL, 10), sample_steps = strtoull(argv[2], NULL, 10);
    {
        LAPWING_PHASE("load");
        result = work(steps);
    }
    LAPWING_PHASE("execute");
    int64_t started_ns = lapwing_now_ns();
    for (int i = 0; i < TOKENS; i++) {
        make_token(steps / TOKENS, sample_steps / TOKENS, i == 0);
        if (i == 0)
            lapwing_stat_add_duration(lapwing_stat_get("llm", "ttft"),
                                      lapwing_now_ns() - started_ns);
    }
    return 0;
}
