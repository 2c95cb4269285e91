/* What adapters may use beyond the public API. Not installed, and free to change: an adapter is
 * built with the library that it runs against. */
#ifndef LW_API_PRIVATE_H
#define LW_API_PRIVATE_H

#include "bench/harness.h"
#include "format/layout.h"
#include "format/model.h"

/* Records a fact about the run, such as ("model", "resnet50.onnx"). The last value of a key wins.
 */
void lapwing_private_fact(const char *key, const char *value);

/* Records a warning. `code` is a stable snake_case word, and `message` names the remedy. */
LAPWING_API void lapwing_private_warn(const char *code, const char *message);

/* Says which candidate of a benchmark this process runs, by the name that the trial gives it.
 * Call it before the first phase. Its phases and scopes are then kept apart from the others'. */
void lapwing_private_candidate(const char *name);

/* A scope that has ended, with monotonic stamps. */
struct lapwing_private_span {
    const char *name;
    int64_t start_ns, end_ns;
    uint32_t depth; /* 0 for the first span, which holds the others. */
};

/* Records spans as scopes of this thread. Each comes before its children, which lie inside it and
 * do not overlap. None may begin before the end of a scope that the thread has recorded. */
void lapwing_private_spans(const struct lapwing_private_span *spans, size_t count);

/* Adds a record of `head` and `more_bytes` zeros, and gives its payload for the caller to keep up
 * to date. Null if recording is off or there is no room. It is not good in a forked child. */
LAPWING_API void *lapwing_private_record(enum lw_record_type type, const void *head,
                                         size_t head_bytes, size_t more_bytes);

/* The RSS without Lapwing's own pages, and the RSS without mapped files. False if unknown. */
LAPWING_API bool lapwing_private_memory(int64_t *resident, int64_t *anonymous);

/* Makes this process a rank of a PyTorch job, unless its environment has already said which. */
LAPWING_API void lapwing_private_torch_rank(uint64_t job_key, uint32_t rank, uint32_t size);

/* These record a model's findings, as those of this process's candidate, and stamp them. */
void lapwing_private_operators(const struct lw_operators_record *pass,
                               const struct lw_operator_entry *types);
void lapwing_private_stage_operators(const struct lw_stage_operators_record *stage,
                                     const struct lw_operator_entry *types);
void lapwing_private_tokens(const struct lw_tokens_record *run, const int64_t *next_ns);
void lapwing_private_predictions(const struct lw_predictions_record *predictions);
void lapwing_private_output(const struct lw_output_record *output);

#endif
