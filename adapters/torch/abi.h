/* What we use of libtorch_cpu.so, declared here so that one build serves every PyTorch.
 * tests/torch/abi.cpp holds it to the real headers, and probe.c tries it before each use. */
#ifndef LW_TORCH_ABI_H
#define LW_TORCH_ABI_H

#include <stdbool.h>
#include <stdint.h>

struct torch_record; /* at::RecordFunction */

/* at::ObserverContext. PyTorch owns it from the start of a record, and frees it after the end. */
struct torch_context {
    const struct torch_context_methods {
        void (*destroy)(struct torch_context *context);
        void (*destroy_and_free)(struct torch_context *context);
    } * methods;
};

enum {
    TORCH_RECORD_SCOPES = 10
};

/* at::RecordFunctionCallback, with zeros after it for the flags of later versions. */
struct torch_callback {
    void (*start)(void); /* See TORCH_DEFINE_START. */
    void (*end)(const struct torch_record *record, struct torch_context *context);
    double probability;
    bool scopes[TORCH_RECORD_SCOPES];
    bool needs_inputs, needs_outputs, needs_ids;
    bool later[91];
};

struct torch_calls {
    uint64_t (*add_global_callback)(struct torch_callback callback);
    uint64_t (*add_thread_callback)(struct torch_callback callback);
    void (*remove_callback)(uint64_t handle);
    const char *(*name)(const struct torch_record *record);
    bool (*is_async)(const struct torch_record *record);
    bool (*records_gradients)(void);
    /* From the stable C interface of compiled models. Each returns 0 for success. */
    int32_t (*make_tensor)(float value, void **tensor);
    int32_t (*clone_tensor)(void *tensor, void **copy);
    int32_t (*free_tensor)(void *tensor);
};

extern struct torch_calls torch_calls;

/* Fills `torch_calls` from the loaded library. Returns null, or what is missing. */
const char *torch_calls_find(void);

/* A start callback returns a unique_ptr, through a hidden pointer. This defines `symbol` as one
 * that calls `struct torch_context *function(const struct torch_record *)`. */
#ifdef __aarch64__
/* That pointer is in x8, which C cannot name. */
#define TORCH_DEFINE_START(symbol, function)                                                   \
    __attribute__((used)) static void symbol##_into(const struct torch_record *record,         \
                                                    struct torch_context **result)             \
    {                                                                                          \
        *result = (function)(record);                                                          \
    }                                                                                          \
    __attribute__((visibility("hidden"))) void symbol(void);                                   \
    __asm__(".pushsection .text\n.balign 4\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol \
            ":\nhint 34\nmov x1, x8\nb " #symbol "_into\n.popsection");
#else
#define TORCH_DEFINE_START(symbol, function)                                \
    static struct torch_context **symbol(struct torch_context **result,     \
                                         const struct torch_record *record) \
    {                                                                       \
        *result = (function)(record);                                       \
        return result;                                                      \
    }
#endif

static inline struct torch_callback torch_callback_of(void (*start)(void),
                                                      void (*end)(const struct torch_record *,
                                                                  struct torch_context *))
{
    struct torch_callback callback = {start, end, 1, {0}, false, false, false, {0}};
    for (int i = 0; i < TORCH_RECORD_SCOPES; i++)
        callback.scopes[i] = true;
    return callback;
}

#endif
