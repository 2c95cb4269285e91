/* `lapwing bench`: reads the options, and hands their candidates to the driver of their kind. */
#include "cli/commands/bench.h"

#include "cli/bench/verdict.h"
#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "cli/html/report.h"
#include "cli/options/formats.h"
#include "cli/report/print.h"
#include "cli/report/timeline.h"

#include "render/formats.h"

#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: lapwing bench [OPTION]... MODEL.onnx...\n"
    "   or: lapwing bench [OPTION]... [--command] 'COMMAND'...\n"
    "   or: lapwing bench [OPTION]... -- PROGRAM [ARGUMENT]...\n"
    "\n"
    "Measures the time, CPU and peak memory of ONNX models or of commands. Two or\n"
    "more take turns in random order, and each is judged against the first: slower,\n"
    "faster, same or inconclusive.\n"
    "\n"
    "Candidates:\n"
    "      --sweep KEY=A,B,C    a candidate for each value, or for each of a range\n"
    "                           such as 1..8. A command has {KEY} replaced. For a\n"
    "                           model, KEY is a dimension, threads, optimize,\n"
    "                           provider, runtime-lib, or FLAG:NAME, as shape:image\n"
    "      --name NAME          what to call each model or command, in their order\n"
    "      --items N            items in a run, for throughput; may be {KEY}\n"
    "\n"
    "Measuring:\n"
    "      --runs N             exactly N timed runs of each; or use the next four\n"
    "      --precision PERCENT  stop at this interval (default: tolerance / 4)\n"
    "      --budget TIME        stop after this long (default: 4s for each,\n"
    "                           or 14s with --fail-above)\n"
    "      --min-runs N         make at least this many runs (default: 10)\n"
    "      --max-runs N         make at most this many runs (default: 10000)\n"
    "      --warmup N           untimed runs first (default: until the times settle)\n"
    "      --tolerance PERCENT  the largest change that is 'same' (default: 2%)\n"
    "      --seed N             seed of the order (default: new each time), and of\n"
    "                           a model's generated inputs (default: 1)\n"
    "      --interval TIME      sample CPU, RSS and GPUs this often (default: 50ms)\n"
    "      --gpus LIST          GPUs to sample: all (default), none, or such as 0,2\n"
    "\n"
    "Commands:\n"
    "  -c, --command COMMAND    a command to time; it is split into words and run\n"
    "                           without a shell\n"
    "      --shell[=SHELL]      run each with SHELL -c instead (default: /bin/sh)\n"
    "      --input FILE         each run's standard input (default: a copy of what\n"
    "                           is redirected or piped to lapwing); or null\n"
    "      --stdout WHERE       its standard output: pipe (default), which is\n"
    "                           drained; null, inherit, or a file\n"
    "      --setup COMMAND      run this untimed, once before all runs\n"
    "      --prepare COMMAND    run this untimed, before each run\n"
    "      --timeout TIME       fail if a run takes longer\n"
    "      --ignore-failure     time a run whatever status it exits with\n"
    "\n";

/* C limits the length of one string. */
static const char rest_of_help[] =
    "Judging, as in lapwing compare, whose report it then gives:\n" CLI_RULES_HELP "\n"
    "Models:\n"
    "      --operators          time each operator, in a pass of its own\n"
    "      --timeline[=SIZE]    also keep a timeline, in SIZE (default: 64M)\n"
    "      --keep-peak          leave the kernel's peak RSS for other tools to read\n"
    "\n"
    "A model's inputs, which are generated from its types and shapes unless given:\n"
    "      --dim NAME=N         size of a named dynamic dimension (default: 1)\n"
    "      --shape INPUT=AxBxC  shape of one input\n"
    "      --range INPUT=LO:HI  values of one input, ends included; or INPUT=VALUE\n"
    "      --input INPUT=FILE   read one input from a .npy file\n"
    "\n"
    "A model's runtime:\n"
    "      --threads N          threads within an operator (default: one for each\n"
    "                           core that it may use)\n"
    "      --optimize LEVEL     none, basic, extended or all (default: all)\n"
    "      --provider NAME      execution provider, such as cuda (default: cpu)\n"
    "      --provider-option KEY=VALUE\n"
    "                           a setting of that provider, such as device_id=1\n"
    "      --session-option KEY=VALUE\n"
    "                           a setting of the session, such as\n"
    "                           session.intra_op.allow_spinning=0\n"
    "      --runtime-lib FILE   the libonnxruntime.so to load\n"
    "\n"
    "Report:\n"
    "  -o, --output DIR         record in DIR (default: a new one in lapwing-runs/).\n"
    "                           A name such as out.html or out.json saves that report\n"
    "      --append             add to a recording that is already in DIR\n"
    "      --format FORMAT      text (default), html, markdown, json, gbench, or\n"
    "                           csv for a row for each candidate\n"
    "      --view VIEW          one table, as in lapwing report\n"
    "\n"
    "  -h, --help               show this help\n"
    "\n"
    "Examples:\n"
    "  lapwing bench --dim batch_size=8 --dim sequence_length=128 bert.onnx\n"
    "  lapwing bench --operators model.onnx model-quantized.onnx\n"
    "  lapwing bench --sweep threads=1,2,4 resnet.onnx\n"
    "  lapwing bench -c './old input.txt' -c './new input.txt'\n"
    "  lapwing bench --fail-above 3% -o gate.md -c old/server -c new/server\n"
    "  lapwing bench --by infer -c 'python fp32.py' -c 'python int8.py'\n"
    "  lapwing bench --sweep level=1,6,9 -c 'gzip -{level} -c big.log'\n"
    "  lapwing bench --input big.log 'sort' 'sort --parallel=1'\n"
    "  lapwing bench --prepare 'make clean' -c 'make -j2' --runs 5\n";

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
                        is_chrome ? "chrome" : "perfetto", file);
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
               ? cli_html_check_output(report->format, destination->file)
               : CLI_ERROR;
}

static int refuse(const struct cli_bench_options *options, char **argv)
{
    return options->bad_option ? cli_fail_option("bench", options->bad_option, argv)
                               : cli_fail("%s", options->error);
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
    int status;
    if (cli_candidates_make(&candidates, options)) {
        bench.candidates = candidates.items;
        bench.candidate_count = candidates.count;
        status = measure(&bench);
    } else {
        status = cli_fail("%s", options->error);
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
    int status;
    if (!cli_bench_options_parse(&options, argc, words))
        status = refuse(&options, words);
    else if (options.help)
        status = cli_print(help) == CLI_OK ? cli_print(rest_of_help) : CLI_ERROR;
    else
        status = run_candidates(&options, argc, argv);
    cli_bench_options_free(&options);
    free(words);
    return status;
}

const struct cli_subcommand cli_bench = {
    .name = "bench",
    .summary = "benchmark and compare ONNX models or commands",
    .run = run,
};
