/* What we call in llama.cpp and ggml. tests/llama/ holds it to the headers of two builds.
 *
 * The library changes its structs without changing its soname, so none is declared here. Those that
 * pass by value are blocks that it fills and gets back. params.c finds its way in two of them. */
#ifndef LW_LLAMA_ABI_H
#define LW_LLAMA_ABI_H

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ggml_backend_device;
struct ggml_backend_reg;
struct ggml_tensor;
struct ggml_threadpool;
struct ggml_threadpool_params;
struct llama_context;
struct llama_memory_i;
struct llama_model;
struct llama_vocab;

/* A struct of over 16 bytes is passed and returned in memory. As the last argument, it may then be
 * longer than the callee knows. */
struct lw_llama_block {
    alignas(8) unsigned char bytes[512];
};

enum {
    LW_GGML_LOG_LEVEL_ERROR = 4,
    LW_GGML_BACKEND_DEVICE_TYPE_CPU = 0,
    LW_GGML_TYPE_F16 = 1,
    LW_LLAMA_SPLIT_MODE_LAYER = 1,
    LW_GGML_MAX_N_THREADS = 512,
    LW_GGML_THREADPOOL_PARAMS_ROOM = 4096
};

/* The test gives these the headers' own types. */
#ifndef LW_LLAMA_TYPE
#define LW_LLAMA_TYPE(ours, theirs) ours
#endif
#define LW_MODEL_PARAMS LW_LLAMA_TYPE(struct lw_llama_block, struct llama_model_params)
#define LW_CONTEXT_PARAMS LW_LLAMA_TYPE(struct lw_llama_block, struct llama_context_params)
#define LW_BATCH LW_LLAMA_TYPE(struct lw_llama_block, struct llama_batch)

typedef void lw_ggml_logger(unsigned level, const char *text, void *context);
typedef void lw_ggml_last_words(const char *message);
typedef bool lw_ggml_node_watcher(struct ggml_tensor *node, bool asks, void *context);

/* clang-format off */
#define LW_LLAMA_CALLS(CALL)                                                                       \
    CALL(void, llama_log_set, lw_ggml_logger *, void *)                                            \
    CALL(void, llama_backend_init, void)                                                           \
    CALL(const char *, llama_print_system_info, void)                                              \
    CALL(bool, llama_supports_gpu_offload, void)                                                   \
    CALL(LW_MODEL_PARAMS, llama_model_default_params, void)                                        \
    CALL(struct llama_model *, llama_model_load_from_file, const char *, LW_MODEL_PARAMS)          \
    CALL(void, llama_model_free, struct llama_model *)                                             \
    CALL(int32_t, llama_model_desc, const struct llama_model *, char *, size_t)                    \
    CALL(uint64_t, llama_model_n_params, const struct llama_model *)                               \
    CALL(int32_t, llama_model_n_ctx_train, const struct llama_model *)                             \
    CALL(int32_t, llama_model_n_swa, const struct llama_model *)                                   \
    CALL(bool, llama_model_is_recurrent, const struct llama_model *)                               \
    CALL(bool, llama_model_has_encoder, const struct llama_model *)                                \
    CALL(const struct llama_vocab *, llama_model_get_vocab, const struct llama_model *)            \
    CALL(unsigned, llama_vocab_type, const struct llama_vocab *)                                   \
    CALL(int32_t, llama_vocab_n_tokens, const struct llama_vocab *)                                \
    CALL(const char *, llama_vocab_get_text, const struct llama_vocab *, int32_t)                  \
    CALL(bool, llama_vocab_get_add_bos, const struct llama_vocab *)                                \
    CALL(int32_t, llama_vocab_bos, const struct llama_vocab *)                                     \
    CALL(int32_t, llama_tokenize, const struct llama_vocab *, const char *, int32_t, int32_t *,    \
         int32_t, bool, bool)                                                                      \
    CALL(LW_CONTEXT_PARAMS, llama_context_default_params, void)                                    \
    CALL(struct llama_context *, llama_init_from_model, struct llama_model *, LW_CONTEXT_PARAMS)   \
    CALL(void, llama_free, struct llama_context *)                                                 \
    CALL(uint32_t, llama_n_ctx, const struct llama_context *)                                      \
    CALL(uint32_t, llama_n_batch, const struct llama_context *)                                    \
    CALL(void, llama_set_n_threads, struct llama_context *, int32_t, int32_t)                      \
    CALL(int32_t, llama_n_threads, struct llama_context *)                                         \
    CALL(void, llama_attach_threadpool, struct llama_context *, struct ggml_threadpool *,          \
         struct ggml_threadpool *)                                                                 \
    CALL(LW_BATCH, llama_batch_get_one, int32_t *, int32_t)                                        \
    CALL(int32_t, llama_decode, struct llama_context *, LW_BATCH)                                  \
    CALL(void, llama_synchronize, struct llama_context *)                                          \
    CALL(float *, llama_get_logits_ith, struct llama_context *, int32_t)                           \
    CALL(struct llama_memory_i *, llama_get_memory, const struct llama_context *)                  \
    CALL(void, llama_memory_clear, struct llama_memory_i *, bool)                                  \
    CALL(int32_t, llama_memory_seq_pos_max, struct llama_memory_i *, int32_t)                      \
    CALL(size_t, llama_state_seq_save_file, struct llama_context *, const char *, int32_t,         \
         const int32_t *, size_t)                                                                  \
    CALL(size_t, llama_state_seq_load_file, struct llama_context *, const char *, int32_t,         \
         int32_t *, size_t, size_t *)                                                              \
    CALL(void, ggml_backend_load_all, void)                                                        \
    CALL(void, ggml_backend_load_all_from_path, const char *)                                      \
    CALL(size_t, ggml_backend_dev_count, void)                                                     \
    CALL(struct ggml_backend_device *, ggml_backend_dev_get, size_t)                               \
    CALL(struct ggml_backend_device *, ggml_backend_dev_by_type, unsigned)                         \
    CALL(unsigned, ggml_backend_dev_type, struct ggml_backend_device *)                            \
    CALL(const char *, ggml_backend_dev_description, struct ggml_backend_device *)                 \
    CALL(void, ggml_backend_dev_memory, struct ggml_backend_device *, size_t *, size_t *)          \
    CALL(struct ggml_backend_reg *, ggml_backend_dev_backend_reg, struct ggml_backend_device *)    \
    CALL(void *, ggml_backend_reg_get_proc_address, struct ggml_backend_reg *, const char *)       \
    CALL(void, ggml_threadpool_params_init, struct ggml_threadpool_params *, int)                  \
    CALL(const char *, ggml_op_desc, const struct ggml_tensor *)                                   \
    CALL(const char *, ggml_get_name, const struct ggml_tensor *)

/* Older builds lack these. */
#define LW_LLAMA_LATER_CALLS(CALL)                                                                 \
    CALL(const char *, ggml_version, void)                                                         \
    CALL(const char *, ggml_commit, void)                                                          \
    CALL(lw_ggml_last_words *, ggml_set_abort_callback, lw_ggml_last_words *)

/* So do both builds of the tests. */
#define LW_LLAMA_LATEST_CALLS(CALL) CALL(const char *, llama_version, void)

/* These come from the CPU backend. */
#define LW_LLAMA_CPU_CALLS(CALL)                                                                   \
    CALL(struct ggml_threadpool *, ggml_threadpool_new, struct ggml_threadpool_params *)           \
    CALL(void, ggml_threadpool_free, struct ggml_threadpool *)
/* clang-format on */

#endif
