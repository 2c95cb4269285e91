/* The yardstick for `lapwing bench --runtime openvino`: two clock reads around the infer call, with
 * no code of Lapwing's. It takes and prints what bare_onnxruntime.c does. */
#include <openvino/c/openvino.h>

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_RANK = 8
};

typedef void any_call(void);

static void *library;

static _Noreturn void die(const char *what)
{
    fprintf(stderr, "bare_openvino: %s\n", what);
    exit(2);
}

static any_call *find(const char *name)
{
    void *symbol = dlsym(library, name);
    if (!symbol)
        die(dlerror());
    any_call *call;
    memcpy((void *)&call, (const void *)&symbol, sizeof call);
    return call;
}

#define FIND(name) ((__typeof__(name) *)find(#name))
#define CALL(name, ...) (FIND(name)(__VA_ARGS__) == OK ? (void)0 : die(#name " failed"))

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static ov_compiled_model_t *load(const char *path, const char *threads)
{
    ov_core_t *core;
    ov_compiled_model_t *model;
    CALL(ov_core_create, &core);
    CALL(ov_core_compile_model_from_file, core, path, "CPU", 6, &model, "PERFORMANCE_HINT",
         "LATENCY", "EXECUTION_MODE_HINT", "ACCURACY", "INFERENCE_NUM_THREADS", threads);
    return model;
}

static ov_tensor_t *make_input(const ov_compiled_model_t *model, size_t index, int64_t length)
{
    ov_output_const_port_t *port;
    ov_element_type_e type;
    ov_partial_shape_t declared;
    CALL(ov_compiled_model_input_by_index, model, index, &port);
    CALL(ov_port_get_element_type, port, &type);
    CALL(ov_port_get_partial_shape, port, &declared);
    if (declared.rank.max > MAX_RANK)
        die("an input has a rank that this loop cannot make");
    int64_t sizes[MAX_RANK];
    for (int64_t axis = 0; axis < declared.rank.max; axis++) {
        ov_dimension_t size = declared.dims[axis];
        sizes[axis] = size.min == size.max ? size.min : axis == 0 ? 1 : length;
    }

    ov_tensor_t *tensor;
    void *data;
    size_t count, bytes;
    CALL(ov_tensor_create, type, ((ov_shape_t){declared.rank.max, sizes}), &tensor);
    CALL(ov_tensor_data, tensor, &data);
    CALL(ov_tensor_get_size, tensor, &count);
    CALL(ov_tensor_get_byte_size, tensor, &bytes);
    /* By width, since the library may number its types unlike the header. */
    if (bytes != count * sizeof(float) && bytes != count * sizeof(int64_t))
        die("an input has a type that this loop cannot make");
    for (size_t i = 0; i < count; i++) {
        if (bytes == count * sizeof(float))
            ((float *)data)[i] = (float)(i % 97 + 1) / 97;
        else
            ((int64_t *)data)[i] = 1;
    }
    return tensor;
}

int main(int argc, char **argv)
{
    if (argc != 7)
        die("usage: bare_openvino LIBRARY MODEL THREADS WARMUP RUNS LENGTH");
    long warmup = strtol(argv[4], NULL, 10);
    long runs = strtol(argv[5], NULL, 10);
    library = dlopen(argv[1], RTLD_NOW);
    if (!library)
        die(dlerror());
    ov_compiled_model_t *model = load(argv[2], argv[3]);
    ov_infer_request_t *request;
    size_t inputs;
    CALL(ov_compiled_model_create_infer_request, model, &request);
    CALL(ov_compiled_model_inputs_size, model, &inputs);
    for (size_t i = 0; i < inputs; i++)
        CALL(ov_infer_request_set_input_tensor_by_index, request, i,
             make_input(model, i, strtol(argv[6], NULL, 10)));

    ov_status_e (*infer)(ov_infer_request_t *) = FIND(ov_infer_request_infer);
    for (long run = -warmup; run < runs; run++) {
        int64_t start = now_ns();
        ov_status_e status = infer(request);
        int64_t elapsed = now_ns() - start;
        if (status != OK)
            die("ov_infer_request_infer failed");
        if (run >= 0)
            printf("%" PRId64 "\n", elapsed); /* Buffered until the end, when it is a pipe. */
    }
    return 0;
}
