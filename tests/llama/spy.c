/* A libllama that passes each call on to the real one. It sees the structs through that build's own
 * header, and appends what it was asked to the file $SPY_LOG, as lines of JSON.
 *
 * $SPY_ACT has words that make it act as another build would. */
#include <llama.h>

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIND_REAL(name)                      \
    __typeof__(name) *real;                  \
    void *address = dlsym(RTLD_NEXT, #name); \
    memcpy((void *)&real, (void *)&address, sizeof real)

static bool acts(const char *word)
{
    const char *words = getenv("SPY_ACT");
    return words && strstr(words, word);
}

__attribute__((format(printf, 1, 2))) static void note(const char *format, ...)
{
    const char *path = getenv("SPY_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        return;
    va_list arguments;
    va_start(arguments, format);
    fprintf(log, "{\"pid\": %d, ", (int)getpid());
    vfprintf(log, format, arguments);
    fputs("}\n", log);
    va_end(arguments);
    fclose(log);
}

bool llama_supports_gpu_offload(void)
{
    return acts("gpu");
}

/* BLAS plays the GPU. */
void ggml_backend_dev_memory(ggml_backend_dev_t device, size_t *free_bytes, size_t *bytes)
{
    FIND_REAL(ggml_backend_dev_memory);
    real(device, free_bytes, bytes);
    if (acts("gpu"))
        *free_bytes = *bytes = 1 << 30;
}

const char *llama_print_system_info(void)
{
    return acts("avx2") ? "CUDA : ARCHS = 890 | CPU : SSE3 = 1 | AVX2 = 1 | DOTPROD = 1 | "
                          "OPENMP = 1 | Other : F16C = 1 | "
                        : "CPU : SSE3 = 1 | ";
}

struct llama_model_params llama_model_default_params(void)
{
    FIND_REAL(llama_model_default_params);
    struct llama_model_params params = real();
    if (acts("other-model"))
        params.split_mode = LLAMA_SPLIT_MODE_ROW;
    return params;
}

struct llama_model *llama_model_load_from_file(const char *path, struct llama_model_params params)
{
    FIND_REAL(llama_model_load_from_file);
    note("\"call\": \"load\", \"gpu_layers\": %d, \"has_no_devices\": %d", params.n_gpu_layers,
         params.devices && !*params.devices);
    if (acts("ignores-layers"))
        params.n_gpu_layers = 0;
    return real(path, params);
}

struct llama_context_params llama_context_default_params(void)
{
    FIND_REAL(llama_context_default_params);
    struct llama_context_params params = real();
    if (acts("other-head"))
        params.n_seq_max = 2;
    if (acts("other-tail"))
        params.type_k = GGML_TYPE_F32;
    return params;
}

struct llama_context *llama_init_from_model(struct llama_model *model,
                                            struct llama_context_params params)
{
    FIND_REAL(llama_init_from_model);
    note("\"call\": \"context\", \"size\": %u, \"is_watched\": %d, \"swa_full\": %d, "
         "\"op_offload\": %d",
         params.n_ctx, params.cb_eval != NULL, params.swa_full, params.op_offload);
    if (acts("ignores-callback"))
        params.cb_eval = NULL;
    if (acts("ignores-size"))
        params.n_ctx = 2048;
    return real(model, params);
}

/* With "logits", those that follow each batch are appended to the file logits.PID. */
int32_t llama_decode(struct llama_context *ctx, struct llama_batch batch)
{
    FIND_REAL(llama_decode);
    int held = llama_memory_seq_pos_max(llama_get_memory(ctx), 0) + 1;
    int32_t status = real(ctx, batch);
    const float *logits = llama_get_logits_ith(ctx, -1);
    char text[1000] = "";
    for (int i = 0, length = 0; i < batch.n_tokens && i < 100; i++)
        length += sprintf(text + length, "%s%d", i ? "," : "", batch.token[i]);
    note("\"call\": \"decode\", \"held\": %d, \"count\": %d, \"tokens\": [%s], \"threads\": %d, "
         "\"logit\": \"%a\"",
         held, batch.n_tokens, text, llama_n_threads(ctx), (double)logits[5]);
    sprintf(text, "logits.%d", (int)getpid());
    FILE *file = acts("logits") ? fopen(text, "a") : NULL;
    if (file) {
        int32_t count = llama_vocab_n_tokens(llama_model_get_vocab(llama_get_model(ctx)));
        fwrite(logits, sizeof *logits, (size_t)count, file);
        fclose(file);
    }
    return status;
}
