#include "cli/options/bench_runtimes.h"

#include "cli/cli.h"
#include "cli/options/bench_subjects.h"

#include "text/typed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct {
    const char *choice, *title, *worker, *library;
} runtimes[] = {
    [CLI_RUNTIME_ONNXRUNTIME] = {"onnxruntime", "ONNX Runtime", "lapwing-onnxruntime",
                                 "libonnxruntime"},
    [CLI_RUNTIME_OPENVINO] = {"openvino", "OpenVINO", "lapwing-openvino", "libopenvino"},
    [CLI_RUNTIME_LLAMA] = {"llama", "llama.cpp", "lapwing-llama", "libllama"}};

const char *cli_runtime_choice(size_t runtime)
{
    return runtime < CLI_RUNTIME_UNSET ? runtimes[runtime].choice : NULL;
}

const char *cli_runtime_worker(enum cli_runtime runtime)
{
    return runtimes[runtime].worker;
}

/* The only one that reads the file, if its kind says so. Ollama's and Hugging Face's caches keep
 * models under names with no ending. */
static enum cli_runtime runtime_of_model(const char *path)
{
    const char *ending = strrchr(path, '.');
    if (cli_file_starts_with(path, "GGUF") || (ending && lw_is_word(ending, ".gguf")))
        return CLI_RUNTIME_LLAMA;
    if (ending && lw_is_word(ending, ".xml"))
        return CLI_RUNTIME_OPENVINO;
    return ending && lw_is_word(ending, ".ort") ? CLI_RUNTIME_ONNXRUNTIME : CLI_RUNTIME_UNSET;
}

static enum cli_runtime runtime_of_library(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL, *name = slash ? slash + 1 : path;
    for (enum cli_runtime runtime = 0; name && runtime < CLI_RUNTIME_UNSET; runtime++)
        if (strncmp(name, runtimes[runtime].library, strlen(runtimes[runtime].library)) == 0)
            return runtime;
    return CLI_RUNTIME_UNSET;
}

static bool is_swept(const struct cli_bench_options *options, const char *flag)
{
    for (size_t i = 0; i < options->sweep_count; i++)
        if (strcmp(options->sweeps[i].key, flag) == 0)
            return true;
    return false;
}

static bool choose_runtime(struct cli_bench_options *options)
{
    enum cli_runtime needed = runtime_of_model(options->model);
    if (options->runtime == CLI_RUNTIME_UNSET)
        options->runtime = needed;
    if (options->runtime == CLI_RUNTIME_UNSET)
        options->runtime = runtime_of_library(options->runtime_lib) == CLI_RUNTIME_OPENVINO
                               ? CLI_RUNTIME_OPENVINO
                               : CLI_RUNTIME_ONNXRUNTIME;
    if (needed != CLI_RUNTIME_UNSET && needed != options->runtime)
        return CLI_REFUSE("%s cannot read '%s', which is a model for %s",
                          runtimes[options->runtime].title, options->model, runtimes[needed].title);
    struct stat file;
    if (options->runtime == CLI_RUNTIME_LLAMA && needed != CLI_RUNTIME_LLAMA &&
        stat(options->model, &file) == 0)
        return CLI_REFUSE("llama.cpp reads only GGUF files, and '%s' is not one", options->model);
    return true;
}

/* What became of each flag over all the candidates. */
struct uses {
    struct use {
        const char *flag;
        bool is_taken;
    } items[32];
    size_t count;
};

/* Returns whether the candidate must drop it. */
static bool drops(struct uses *uses, const char *flag, bool is_given, bool is_taken)
{
    if (!is_given)
        return false;
    size_t at = 0;
    while (at < uses->count && strcmp(uses->items[at].flag, flag) != 0)
        at++;
    uses->count += at == uses->count;
    uses->items[at].flag = flag;
    uses->items[at].is_taken |= is_taken;
    return !is_taken;
}

/* ONNX Runtime's own CPU provider has no options, so beside OpenVINO they can only be meant for
 * that. */
static bool takes_setting(const struct cli_bench_options *options, enum worker_setting_kind kind,
                          bool runtimes_differ)
{
    if (options->runtime == CLI_RUNTIME_ONNXRUNTIME)
        return kind != WORKER_SETTING_PROVIDER || !runtimes_differ ||
               !lw_is_word(options->provider, "cpu");
    return options->runtime == CLI_RUNTIME_OPENVINO && kind != WORKER_SETTING_SESSION &&
           kind != WORKER_SETTING_CUSTOM_OPS;
}

static void drop_settings(struct cli_bench_options *options, struct uses *uses,
                          bool runtimes_differ)
{
    size_t kept = 0;
    for (size_t i = 0; i < options->setting_count; i++) {
        struct worker_setting setting = options->settings[i];
        if (drops(uses, setting.flag, true, takes_setting(options, setting.kind, runtimes_differ)))
            free(setting.name);
        else
            options->settings[kept++] = setting;
    }
    options->setting_count = kept;
}

static void drop_others_options(struct cli_bench_options *options, struct uses *uses,
                                bool runtimes_differ)
{
    bool is_llama = options->runtime == CLI_RUNTIME_LLAMA;
    const struct worker_language *language = &options->language;
    drops(uses, "prompt-tokens", language->prompt_tokens != WORKER_UNSET, is_llama);
    drops(uses, "new-tokens", language->new_tokens != WORKER_UNSET, is_llama);
    drops(uses, "context-depth", language->depth != WORKER_UNSET, is_llama);
    drops(uses, "gpu-layers", language->gpu_layers != WORKER_UNSET, is_llama);
    drops(uses, "prompt-file", language->prompt_file, is_llama);
    drops(uses, "provider", options->provider, !is_llama);
    if (!is_llama && (!options->provider ||
                      (runtimes_differ && lw_is_word(options->provider, "CPUExecutionProvider"))))
        options->provider = "cpu";
    if (drops(uses, "optimize", options->optimize != WORKER_OPTIMIZE_ALL,
              options->runtime == CLI_RUNTIME_ONNXRUNTIME))
        options->optimize = WORKER_OPTIMIZE_ALL;
    enum cli_runtime library = runtime_of_library(options->runtime_lib);
    if (drops(uses, "runtime-lib", options->runtime_lib,
              !runtimes_differ || library == CLI_RUNTIME_UNSET || library == options->runtime))
        options->runtime_lib = NULL;
    drop_settings(options, uses, runtimes_differ);
}

/* A sweep's unknown key is taken for a dimension, which a language model lacks. */
static bool check_language_sweeps(const struct cli_bench_options *options)
{
    for (size_t i = 0; options->runtime == CLI_RUNTIME_LLAMA && i < options->setting_count; i++)
        if (options->settings[i].kind == WORKER_SETTING_DIM &&
            is_swept(options, options->settings[i].name))
            return CLI_REFUSE("a language model has no '%s' to sweep: there are prompt-tokens, "
                              "new-tokens, context-depth, prompt-file, threads, gpu-layers and "
                              "runtime-lib",
                              options->settings[i].name);
    return true;
}

bool cli_runtimes_settle(struct cli_bench_options *const *candidates, size_t count)
{
    if (is_swept(*candidates, "runtime") && is_swept(*candidates, "runtime-lib"))
        return CLI_REFUSE("a library's name picks its runtime, so sweep only runtime-lib");
    bool runtimes_differ = false;
    for (size_t i = 0; i < count; i++) {
        if (!choose_runtime(candidates[i]) || !check_language_sweeps(candidates[i]))
            return false;
        enum cli_runtime first = candidates[0]->runtime, own = candidates[i]->runtime;
        if ((first == CLI_RUNTIME_LLAMA) != (own == CLI_RUNTIME_LLAMA))
            return CLI_REFUSE("only one of '%s' and '%s' is a GGUF model, so a run of each is not "
                              "the same work: give each a bench of its own",
                              candidates[0]->model, candidates[i]->model);
        runtimes_differ |= own != first;
    }
    struct uses uses = {0};
    for (size_t i = 0; i < count; i++) {
        candidates[i]->runtimes_differ = runtimes_differ;
        drop_others_options(candidates[i], &uses, runtimes_differ);
    }
    for (size_t i = 0; i < uses.count; i++)
        if (!uses.items[i].is_taken)
            return CLI_REFUSE("--%s does not apply to '%s', which runs in %s", uses.items[i].flag,
                              candidates[0]->model, runtimes[candidates[0]->runtime].title);
    return true;
}
