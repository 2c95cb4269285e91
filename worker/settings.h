/* How to run one candidate's model. The command has parsed and checked the flags, and applied the
 * sweeps. */
#ifndef LW_WORKER_SETTINGS_H
#define LW_WORKER_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WORKER_MAX_RANK 32
#define WORKER_MAX_THREADS 1024
#define WORKER_MAX_TOKENS (1 << 24)
#define WORKER_MAX_NEW_TOKENS (1 << 16)
#define WORKER_UNSET UINT64_MAX
#define WORKER_DEFAULT_PROMPT_TOKENS 128
#define WORKER_DEFAULT_NEW_TOKENS 64 /* The fewest runs then give five p99s, for a verdict. */

struct worker_shape {
    size_t rank;
    int64_t sizes[WORKER_MAX_RANK];
};

/* Both ends are included. A long double holds every 64-bit integer exactly. */
struct worker_range {
    long double low, high;
};

enum worker_setting_kind {
    WORKER_SETTING_SHAPE,
    WORKER_SETTING_DIM,
    WORKER_SETTING_RANGE,
    WORKER_SETTING_INPUT,
    WORKER_SETTING_PROVIDER,
    WORKER_SETTING_SESSION,
    WORKER_SETTING_CUSTOM_OPS /* Its name is the file, and its value is empty. */
};

/* One use of a flag that takes NAME=VALUE. An --input for all inputs has an empty name. */
struct worker_setting {
    enum worker_setting_kind kind;
    const char *flag; /* Without its dashes. */
    char *name;       /* In the command, it owns the storage of the value too. */
    const char *value;
    union {
        struct worker_shape shape;
        struct worker_range range;
        int64_t size;
    } parsed;
};

enum worker_optimize {
    WORKER_OPTIMIZE_NONE,
    WORKER_OPTIMIZE_BASIC,
    WORKER_OPTIMIZE_EXTENDED,
    WORKER_OPTIMIZE_ALL
};

/* For a language model. A number whose flag was not given is WORKER_UNSET. */
struct worker_language {
    uint64_t prompt_tokens, new_tokens, depth, gpu_layers;
    const char *prompt_file; /* Or null. */
};

/* It holds only what the candidate's runtime takes. */
struct worker_settings {
    const char *candidate; /* Its name, as the trial records it. */
    const char *model;
    const char *provider;    /* Null for a runtime that has none. */
    const char *runtime_lib; /* Null to search for it. */
    uint64_t threads;        /* 0 leaves the choice to the runtime. */
    uint64_t seed;
    enum worker_optimize optimize;
    struct worker_language language;
    bool runtimes_differ; /* Among the candidates, whose defaults must then not decide. */
    bool has_rivals;      /* There are other candidates. */
    bool times_operators; /* This worker will, or a later one. */
    bool may_read_gpus;
    const struct worker_setting *items;
    size_t count;
};

/* Null if that flag was not given for that name. */
const struct worker_setting *worker_setting_find(const struct worker_settings *settings,
                                                 enum worker_setting_kind kind, const char *name);

const char *worker_optimize_name(enum worker_optimize level);

/* Copies them and all that they point to into one block, for another process. The caller frees it.
 * Null without memory. */
void *worker_settings_pack(const struct worker_settings *settings, size_t *bytes);

/* Makes such a block usable where it lies, which must be aligned as by malloc. Null if it was
 * packed with another layout. */
const struct worker_settings *worker_settings_unpack(void *block, size_t bytes);

#endif
