/* CUDA puts the card that it thinks fastest first, and only CUDA can say which that is. A process
 * that has started it cannot hand it to a fork, so this never runs in a host. */
#ifndef LW_NVML_CUDA_ORDER_H
#define LW_NVML_CUDA_ORDER_H

#include "monitor/nvml_server.h"

lw_nvml_order_finder cuda_order_find;

#endif
