/* A saved JSON report, through `lapwing report`. Its size picks the format and the view. */
#include "harness.h"
#include "json_changes.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const views[] = {"",
                                        "--view tree --sort self --depth 3 --min-share 1%",
                                        "--view flat",
                                        "--view sums",
                                        "--view stats",
                                        "--group a=*a* --group b=pass* --sort count",
                                        "--per-thread",
                                        "--view barriers --worst all",
                                        "--view phases",
                                        "--view counters",
                                        "--view benchmarks",
                                        "--view ranks",
                                        "--view processes",
                                        "--view functions",
                                        "--view tree",
                                        "--view gpus",
                                        "--view summary"};
    static const char *const of_views[] = {"text", "markdown", "csv", "json"};
    static const char *const others[] = {"html", "folded", "gbench", "prometheus", "text"};
    char line[128];
    write_file("saved", data, size);
    snprintf(line, sizeof line, "report saved --format %s", others[size % LENGTH(others)]);
    run_command(&cli_report, line);
    const char *view = views[size % LENGTH(views)];
    snprintf(line, sizeof line, "report saved --format %s%s%s",
             of_views[size / LENGTH(views) % LENGTH(of_views)], *view ? " " : "", view);
    run_command(&cli_report, line);
    return 0;
}

/* Changed bytes seldom get past the parser, so most changes are to values. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    seed_choices(seed);
    size_t written = choose_below(20) ? change_values(data, size, data, max_size) : 0;
    return written ? written : LLVMFuzzerMutate(data, size, max_size);
}
