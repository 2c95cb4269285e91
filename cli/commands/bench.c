/* `lapwing bench`: reads the options, and hands their candidates to the driver of their kind. */
#include "cli/bench/bench.h"
#include "cli/bench/verdict.h"
#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "cli/options/formats.h"
#include "cli/report/print.h"
#include "cli/report/timeline.h"

#include "render/formats.h"

#include <stdlib.h>
#include <string.h>

static int prepare_trace(const struct cli_bench_options *options,
                         const struct cli_destination *destination)
{
    bool is_chrome = destination->report.format == LAPWING_FORMAT_CHROME;
    const char *file = is_chrome ? "trace.json" : "trace.pftrace";
    if (options->commands)
        return cli_fail(
            "bench prints no trace of commands: record one with lapwing run -o %s -- COMMAND",
            file);
    if (!destination->file)
        return cli_fail("bench prints no %s trace: save one with -o %s",
                        cli_format_name(destination->report.format), file);
    if (options->view)
        return cli_fail("a trace has no tables: leave out --view");
    return cli_timeline_require();
}

static int choose_report(const struct cli_bench_options *options,
                         struct cli_destination *destination)
{
    lapwing_report_options *report = &destination->report;
    if (cli_destination_choose(destination, options->output, options->format, options->append) !=
            CLI_OK ||
        (options->view && cli_view_choose(options->view, &report->view) != CLI_OK))
        return CLI_ERROR;
    if (lw_format_is_trace(report->format))
        return prepare_trace(options, destination);
    if (!options->view && report->format == LAPWING_FORMAT_CSV)
        report->view = LAPWING_VIEW_SUMMARY;
    return cli_view_settle(report) == CLI_OK
               ? cli_format_check_output(report->format, destination->file)
               : CLI_ERROR;
}

static int measure(struct cli_bench *bench)
{
    if (cli_bench_verdict_open(bench) != CLI_OK)
        return CLI_ERROR;
    bench->collects_nvtx = bench->verdict->compares;
    int status = bench->options->commands ? cli_bench_commands(bench) : cli_bench_models(bench);
    if (status == CLI_ERROR)
        cli_bench_verdict_withhold(bench);
    return status;
}

static int run_candidates(struct cli_bench_options *options, int argc, char **argv)
{
    struct cli_bench_verdict verdict = {0};
    struct cli_bench bench = {.options = options, .verdict = &verdict, .argc = argc, .argv = argv};
    if (choose_report(options, &bench.destination) != CLI_OK)
        return CLI_ERROR;
    struct cli_candidates candidates;
    int status = CLI_ERROR;
    if (cli_candidates_make(&candidates, options)) {
        bench.candidates = candidates.items;
        bench.candidate_count = candidates.count;
        status = measure(&bench);
    }
    cli_rules_free(&verdict.rules);
    cli_candidates_free(&candidates);
    return status;
}

static int run(int argc, char **argv)
{
    /* Parsing reorders the words, and the report shows them as they were typed. */
    size_t size = ((size_t)argc + 1) * sizeof *argv;
    char **words = malloc(size);
    if (!words)
        return cli_fail("out of memory");
    memcpy(words, argv, size);
    struct cli_bench_options options;
    int status = cli_bench_options_parse(&options, argc, words);
    if (status == CLI_OK)
        status = run_candidates(&options, argc, argv);
    cli_bench_options_free(&options);
    free(words);
    return status;
}

const struct cli_subcommand cli_bench = {
    .name = "bench",
    .summary = "benchmark and compare models or commands",
    .usage = "[OPTION]... MODEL...\n"
             "[OPTION]... [--command] 'COMMAND'...\n"
             "[OPTION]... -- PROGRAM [ARGUMENT]...",
    .description = "Measures the time, CPU and peak memory of commands, or of models: ONNX, "
                   "OpenVINO's XML or GGUF. Two or "
                   "more take turns in random order, and each is judged against the first: slower, "
                   "faster, same or inconclusive.",
    .groups = cli_bench_groups,
    .examples = {"Examples",
                 "lapwing bench --dim batch_size=8 --dim sequence_length=128 bert.onnx\n"
                 "lapwing bench --operators model.onnx model-quantized.onnx\n"
                 "lapwing bench --sweep threads=1,2,4 resnet.onnx\n"
                 "lapwing bench --sweep runtime=onnxruntime,openvino resnet.onnx\n"
                 "lapwing bench --prompt-tokens 512 chat-q8_0.gguf chat-q4_0.gguf\n"
                 "lapwing bench -c './old input.txt' -c './new input.txt'\n"
                 "lapwing bench --fail-above 3% -o gate.md -c old/server -c new/server\n"
                 "lapwing bench --by infer -c 'python fp32.py' -c 'python int8.py'\n"
                 "lapwing bench --sweep level=1,6,9 -c 'gzip -{level} -c big.log'\n"
                 "lapwing bench --input big.log 'sort' 'sort --parallel=1'\n"
                 "lapwing bench --prepare 'make clean' -c 'make -j2' --runs 5"},
    .run = run,
};
