#include "bench.h"
#include "cli.h"

int cli_bench_commands(const struct cli_bench *bench)
{
    return cli_fail("cannot benchmark '%s': this build takes only models",
                    bench->candidates[0].name);
}
