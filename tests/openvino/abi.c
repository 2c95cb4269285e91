/* Holds the adapter's declarations to OpenVINO's own headers. It only has to compile. */
#include "adapters/openvino/abi.h"

#include <openvino/c/openvino.h>

#include <assert.h>

#define SAME_TYPE(ours, theirs) static_assert(__builtin_types_compatible_p(ours, theirs), #ours)
#define SAME_SIZE(ours, theirs) static_assert(sizeof(ours) == sizeof(theirs), #ours)
#define TYPE_OF(holder, member) __typeof__(((holder *)0)->member)
#define SAME_PLACE(ours, theirs, member) \
    static_assert(offsetof(ours, member) == offsetof(theirs, member), #member)
#define SAME_MEMBER(ours, theirs, member) \
    SAME_PLACE(ours, theirs, member);     \
    SAME_TYPE(TYPE_OF(ours, member), TYPE_OF(theirs, member))
#define SAME(name) static_assert((int)LW_OV_##name == (int)(name), #name)

SAME(OK);
SAME(INVALID_C_PARAM);
SAME(EXECUTED);
SAME_TYPE(lw_ov_status, ov_status_e);
SAME_TYPE(lw_ov_element, ov_element_type_e);

SAME_SIZE(lw_ov_version, ov_version_t);
SAME_MEMBER(lw_ov_version, ov_version_t, buildNumber);
SAME_SIZE(lw_ov_devices, ov_available_devices_t);
SAME_MEMBER(lw_ov_devices, ov_available_devices_t, devices);
SAME_MEMBER(lw_ov_devices, ov_available_devices_t, size);
SAME_SIZE(lw_ov_shape, ov_shape_t);
SAME_MEMBER(lw_ov_shape, ov_shape_t, rank);
SAME_MEMBER(lw_ov_shape, ov_shape_t, dims);
SAME_SIZE(lw_ov_dimension, ov_dimension_t);
SAME_MEMBER(lw_ov_dimension, ov_dimension_t, min);
SAME_MEMBER(lw_ov_dimension, ov_dimension_t, max);
SAME_TYPE(TYPE_OF(ov_partial_shape_t, rank), ov_dimension_t);
SAME_TYPE(TYPE_OF(ov_partial_shape_t, dims), ov_dimension_t *);
SAME_SIZE(lw_ov_partial_shape, ov_partial_shape_t);
SAME_PLACE(lw_ov_partial_shape, ov_partial_shape_t, rank);
SAME_PLACE(lw_ov_partial_shape, ov_partial_shape_t, dims);
SAME_SIZE(lw_ov_counter, ov_profiling_info_t);
SAME_MEMBER(lw_ov_counter, ov_profiling_info_t, status);
SAME_MEMBER(lw_ov_counter, ov_profiling_info_t, real_time);
SAME_MEMBER(lw_ov_counter, ov_profiling_info_t, node_name);
SAME_MEMBER(lw_ov_counter, ov_profiling_info_t, node_type);
SAME_SIZE(lw_ov_counters, ov_profiling_info_list_t);
SAME_PLACE(lw_ov_counters, ov_profiling_info_list_t, profiling_infos);
SAME_MEMBER(lw_ov_counters, ov_profiling_info_list_t, size);

#define ROW(theirs, ours, bits) ROW_##theirs,
#define SAME_ROW(theirs, ours, bits) static_assert((theirs)-BOOLEAN == ROW_##theirs, #theirs);
enum {
    LW_OV_ELEMENTS(ROW)
};
LW_OV_ELEMENTS(SAME_ROW)

/* With the layouts known to match, the calls are declared again with their types. */
#define lw_ov_version ov_version_t
#define lw_ov_devices ov_available_devices_t
#define lw_ov_shape ov_shape_t
#define lw_ov_partial_shape ov_partial_shape_t
#define lw_ov_counters ov_profiling_info_list_t
#define SAME_CALL(result, name, ...) SAME_TYPE(result(__VA_ARGS__), __typeof__(ov_##name));
LW_OV_CALLS(SAME_CALL)
#ifdef HAS_LATER_CALLS
LW_OV_LATER_CALLS(SAME_CALL)
#endif
