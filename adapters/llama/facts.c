#include "facts.h"

#include "api.h"

#include "worker/instruction_sets.h"
#include "worker/model.h"

#include "api/private.h"
#include "text/typed.h"

#include <stdio.h>
#include <string.h>

static const char *after_word(const char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* The description reads "llama 135M Q8_0" or "llama4 17Bx16E (Scout) Q4_K - Medium". */
static void record_model(const struct llama_model *model, const struct context *context)
{
    char description[200] = "";
    api.llama_model_desc(model, description, sizeof description);
    const char *weights = after_word(after_word(description));
    if (*weights == '(' && strncmp(weights, "(guessed)", strlen("(guessed)")) != 0)
        weights = after_word(weights);
    struct text precision = {0}, architecture = {0};
    text_add(&precision, "%s, cache %s", weights,
             context->has_f16_cache ? "F16" : "of the library's default type");
    text_add(&architecture, "%.*s", (int)strcspn(description, " "), description);
    lapwing_private_fact("precision", precision.bytes);
    lapwing_private_fact("architecture", architecture.bytes);
    model_record_number("parameters", api.llama_model_n_params(model));
}

/* From "CUDA : ARCHS = 890 | CPU : SSE3 = 1 | AVX2 = 1 | OPENMP = 1 | ", the CPU's part. */
static struct text instruction_sets_of_build(void)
{
    struct text sets = {0};
    const char *item = strstr(api.llama_print_system_info(), "CPU : ");
    for (item = item ? item + strlen("CPU : ") : ""; *item; item += strspn(item, "| ")) {
        size_t length = strcspn(item, "|");
        if (memchr(item, ':', length))
            break;
        char name[40];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(item, " |"), item);
        if (!lw_is_word(name, "LLAMAFILE OPENMP REPACK AARCH64_REPACK SVE_CNT")) {
            text_separate(&sets, ", ");
            text_add(&sets, "%s", name);
        }
        item += length;
    }
    return sets;
}

static void record_instruction_sets(void)
{
    struct text build = instruction_sets_of_build(), cpu = instruction_sets_of_cpu();
    lapwing_private_fact("instruction sets", build.length ? build.bytes : "none in this build");
    static const char *const decisive[] = {"AVX2", "DOTPROD"};
    for (size_t i = 0; i < sizeof decisive / sizeof *decisive; i++) {
        if (!strstr(cpu.bytes, decisive[i]) || strstr(build.bytes, decisive[i]))
            continue;
        struct text message = {0};
        text_add(&message,
                 "This llama.cpp was built without %s, which the CPU has. It is slower than it "
                 "could be, and may rank quantisations in another order. Give --runtime-lib the "
                 "build that you will deploy.",
                 decisive[i]);
        lapwing_private_warn("instruction_sets_unused", message.bytes);
    }
}

static void check_length(const struct llama_model *model, const struct script *script)
{
    int32_t trained = api.llama_model_n_ctx_train(model);
    if (trained <= 0 || script_length(script) <= (uint32_t)trained)
        return;
    struct text message = {0};
    text_add(&message,
             "A run reaches %u tokens, and the model was trained for %d. Its times hold, but its "
             "text would be poor. Lower --context-depth, --prompt-tokens or --new-tokens.",
             script_length(script), trained);
    lapwing_private_warn("context_past_training", message.bytes);
}

void facts_record(const struct llama_model *model, const struct context *context,
                  const struct script *script, const char *gpu_layers)
{
    model_record_number("threads", (uint64_t)api.llama_n_threads(context->handle));
    record_model(model, context);
    record_instruction_sets();
    struct text helpers = api_cpu_helpers();
    if (helpers.length)
        lapwing_private_fact("matrix library", helpers.bytes);
    if (context->flash_attention >= 0 && !api.llama_model_is_recurrent(model))
        lapwing_private_fact("flash attention", context->flash_attention ? "on" : "off");
    if (api.llama_model_n_swa(model) > 0) {
        struct text window = {0};
        text_add(&window, "%d tokens%s", api.llama_model_n_swa(model),
                 context->keeps_whole_window ? ", with a cache for the whole context" : "");
        lapwing_private_fact("sliding window", window.bytes);
    }
    lapwing_private_fact("gpu layers", gpu_layers);
    if (script->prompt_tokens)
        lapwing_private_fact("prompt", script->source.bytes);
    model_record_number("prompt tokens", script->prompt_tokens);
    model_record_number("new tokens", script->new_tokens);
    model_record_number("context depth", script->depth);
    check_length(model, script);
}
