/* What a model's worker found beyond its times. Each record is of its file's candidate. */
#ifndef LW_FORMAT_MODEL_H
#define LW_FORMAT_MODEL_H

#include <assert.h>
#include <stdint.h>

/* Medians over the profiled runs. The time leaves out that of the nodes in its subgraphs. */
struct lw_operator_entry {
    double calls, time_ns;
    char type[112];
};

/* A pass under the runtime's profiler. Its entries follow. */
struct lw_operators_record {
    int64_t wall_ns;
    uint32_t runs, type_count;
    double profiled_ns, plain_ns; /* The fastest run with the profiler on, and then off. */
};

/* One output against the first candidate's, on the same inputs. */
struct lw_output_record {
    int64_t wall_ns;
    uint64_t elements, different;
    uint64_t nonfinite; /* Different, with a NaN or an infinity. The next two leave them out. */
    double largest, mean;
    double base_mean; /* Of the magnitudes in the first candidate's output. */
    char name[256];
    char unknown[200]; /* Empty, or why the two were not compared. */
};

static_assert(sizeof(struct lw_operator_entry) == 128, "layout");
static_assert(sizeof(struct lw_operators_record) == 32, "layout");
static_assert(sizeof(struct lw_output_record) == 512, "layout");

#endif
