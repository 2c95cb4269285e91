/* The part of OpenVINO's C API that we call, so that building needs none of its headers.
 * tests/openvino/abi.c holds it to them. */
#ifndef LW_OPENVINO_ABI_H
#define LW_OPENVINO_ABI_H

#include <stddef.h>
#include <stdint.h>

struct ov_compiled_model;
struct ov_core;
struct ov_infer_request;
struct ov_model;
struct ov_output_const_port;
struct ov_tensor;

typedef int lw_ov_status;
typedef unsigned lw_ov_element;

enum {
    LW_OV_OK = 0,
    LW_OV_INVALID_C_PARAM = -14,
    LW_OV_EXECUTED = 2
};

typedef struct {
    const char *buildNumber, *description;
} lw_ov_version;

typedef struct {
    char **devices;
    size_t size;
} lw_ov_devices;

typedef struct {
    int64_t rank;
    int64_t *dims;
} lw_ov_shape;

/* `max` is -1 where there is no bound. */
typedef struct {
    int64_t min, max;
} lw_ov_dimension;

typedef struct {
    lw_ov_dimension rank;
    lw_ov_dimension *dims;
} lw_ov_partial_shape;

typedef struct {
    unsigned status;
    int64_t real_time, cpu_time;
    const char *node_name, *exec_type, *node_type;
} lw_ov_counter;

typedef struct {
    lw_ov_counter *profiling_infos;
    size_t size;
} lw_ov_counters;

/* X(its name, ours or null, its bits or 0 if they vary), in the order of their numbers. The number
 * of the first differs between releases. */
#define LW_OV_ELEMENTS(X)         \
    X(BOOLEAN, "bool", 8)         \
    X(BF16, "bfloat16", 16)       \
    X(F16, "float16", 16)         \
    X(F32, "float32", 32)         \
    X(F64, "float64", 64)         \
    X(I4, "int4", 4)              \
    X(I8, "int8", 8)              \
    X(I16, "int16", 16)           \
    X(I32, "int32", 32)           \
    X(I64, "int64", 64)           \
    X(U1, NULL, 1)                \
    X(U2, NULL, 2)                \
    X(U3, NULL, 3)                \
    X(U4, "uint4", 4)             \
    X(U6, NULL, 6)                \
    X(U8, "uint8", 8)             \
    X(U16, "uint16", 16)          \
    X(U32, "uint32", 32)          \
    X(U64, "uint64", 64)          \
    X(NF4, NULL, 4)               \
    X(F8E4M3, "float8_e4m3fn", 8) \
    X(F8E5M3, "float8_e5m2", 8)   \
    X(STRING, "string", 0)        \
    X(F4E2M1, "float4_e2m1fn", 4)

/* X(result, name without "ov_", parameters...) */
#define LW_OV_CALLS(X)                                                                           \
    X(const char *, get_error_info, lw_ov_status)                                                \
    X(const char *, get_last_err_msg, void)                                                      \
    X(void, free, const char *)                                                                  \
    X(lw_ov_status, get_openvino_version, lw_ov_version *)                                       \
    X(void, version_free, lw_ov_version *)                                                       \
    X(lw_ov_status, core_create, struct ov_core **)                                              \
    X(void, core_free, struct ov_core *)                                                         \
    X(lw_ov_status, core_get_available_devices, const struct ov_core *, lw_ov_devices *)         \
    X(void, available_devices_free, lw_ov_devices *)                                             \
    X(lw_ov_status, core_get_property, const struct ov_core *, const char *, const char *,       \
      char **)                                                                                   \
    X(lw_ov_status, core_set_property, const struct ov_core *, const char *, ...)                \
    X(lw_ov_status, core_read_model, const struct ov_core *, const char *, const char *,         \
      struct ov_model **)                                                                        \
    X(lw_ov_status, core_compile_model, const struct ov_core *, const struct ov_model *,         \
      const char *, size_t, struct ov_compiled_model **, ...)                                    \
    X(void, model_free, struct ov_model *)                                                       \
    X(lw_ov_status, model_inputs_size, const struct ov_model *, size_t *)                        \
    X(lw_ov_status, model_const_input_by_index, const struct ov_model *, size_t,                 \
      struct ov_output_const_port **)                                                            \
    X(lw_ov_status, model_const_input_by_name, const struct ov_model *, const char *,            \
      struct ov_output_const_port **)                                                            \
    X(lw_ov_status, model_reshape_by_port_indexes, const struct ov_model *, const size_t *,      \
      const lw_ov_partial_shape *, size_t)                                                       \
    X(lw_ov_status, port_get_any_name, const struct ov_output_const_port *, char **)             \
    X(lw_ov_status, port_get_element_type, const struct ov_output_const_port *, lw_ov_element *) \
    X(lw_ov_status, port_get_partial_shape, const struct ov_output_const_port *,                 \
      lw_ov_partial_shape *)                                                                     \
    X(void, partial_shape_free, lw_ov_partial_shape *)                                           \
    X(void, output_const_port_free, struct ov_output_const_port *)                               \
    X(lw_ov_status, compiled_model_get_property, const struct ov_compiled_model *, const char *, \
      char **)                                                                                   \
    X(lw_ov_status, compiled_model_outputs_size, const struct ov_compiled_model *, size_t *)     \
    X(lw_ov_status, compiled_model_output_by_index, const struct ov_compiled_model *, size_t,    \
      struct ov_output_const_port **)                                                            \
    X(lw_ov_status, compiled_model_create_infer_request, const struct ov_compiled_model *,       \
      struct ov_infer_request **)                                                                \
    X(void, compiled_model_free, struct ov_compiled_model *)                                     \
    X(lw_ov_status, infer_request_set_input_tensor_by_index, struct ov_infer_request *, size_t,  \
      const struct ov_tensor *)                                                                  \
    X(lw_ov_status, infer_request_get_output_tensor_by_index, const struct ov_infer_request *,   \
      size_t, struct ov_tensor **)                                                               \
    X(lw_ov_status, infer_request_infer, struct ov_infer_request *)                              \
    X(lw_ov_status, infer_request_get_profiling_info, const struct ov_infer_request *,           \
      lw_ov_counters *)                                                                          \
    X(void, profiling_info_list_free, lw_ov_counters *)                                          \
    X(void, infer_request_free, struct ov_infer_request *)                                       \
    X(lw_ov_status, tensor_create, lw_ov_element, lw_ov_shape, struct ov_tensor **)              \
    X(lw_ov_status, tensor_get_element_type, const struct ov_tensor *, lw_ov_element *)          \
    X(lw_ov_status, tensor_get_shape, const struct ov_tensor *, lw_ov_shape *)                   \
    X(lw_ov_status, tensor_get_byte_size, const struct ov_tensor *, size_t *)                    \
    X(lw_ov_status, tensor_data, const struct ov_tensor *, void **)                              \
    X(void, tensor_free, struct ov_tensor *)                                                     \
    X(lw_ov_status, shape_free, lw_ov_shape *)

/* Likewise, those that came in 2025.2. */
#define LW_OV_LATER_CALLS(X) \
    X(lw_ov_status, tensor_set_string_data, struct ov_tensor *, const char **, size_t)

#define LW_OV_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);

struct lw_ov_api {
    LW_OV_CALLS(LW_OV_MEMBER)
    LW_OV_LATER_CALLS(LW_OV_MEMBER)
};

#endif
