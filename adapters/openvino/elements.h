/* The loaded OpenVINO's numbers for element types. */
#ifndef LW_OPENVINO_ELEMENTS_H
#define LW_OPENVINO_ELEMENTS_H

#include "abi.h"

#include "worker/element.h"

#include <stdbool.h>

/* Finds the numbering under which the library gives every type its right width. False if there is
 * none. Call it before the others. */
bool elements_find_numbers(void);

/* Null if the worker has no such type. */
const struct element *elements_from_number(lw_ov_element number);

#endif
