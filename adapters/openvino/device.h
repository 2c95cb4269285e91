/* The device that --provider names, and its properties. */
#ifndef LW_OPENVINO_DEVICE_H
#define LW_OPENVINO_DEVICE_H

#include "abi.h"

#include "worker/text.h"

struct device {
    struct ov_core *core;
    struct text name; /* As OpenVINO spells it, such as "GPU.1" or "AUTO:GPU,CPU". */
    bool is_cpu;      /* It is the CPU, or has nothing else to choose. */
};

/* Sets Lapwing's properties, and then those of --provider-option. Close it either way. */
bool device_open(struct device *device, const struct worker_settings *settings);
void device_close(struct device *device);

/* The value that --provider-option gives a key, in whatever case that was typed. Or null. */
const char *device_option(const struct worker_settings *settings, const char *key);

#endif
