#include "device.h"

#include "api.h"

#include "worker/status.h"
#include "worker/threads.h"

#include "text/typed.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* A device such as AUTO hands the model to others, whose properties then count too. */
struct targets {
    const struct ov_core *core;
    struct text named; /* Without the list that may follow a colon. */
    lw_ov_devices others;
};

static struct text in_case(const char *word, int (*convert)(int))
{
    struct text text = {0};
    for (; *word; word++)
        text_add(&text, "%c", convert((unsigned char)*word));
    return text;
}

/* "GPU" stands for "GPU.0", and a lone GPU is listed without its number. */
static bool is_same_device(const char *wanted, const char *listed)
{
    size_t length = strcspn(wanted, ".");
    if (length != strcspn(listed, ".") || strncmp(wanted, listed, length) != 0)
        return false;
    return strcmp(wanted[length] ? wanted + length : ".0",
                  listed[length] ? listed + length : ".0") == 0;
}

static bool check_available(const struct targets *targets, const char *typed)
{
    lw_ov_devices all;
    if (!openvino_ok(ov.core_get_available_devices(targets->core, &all)))
        return false;
    struct text list = {0};
    bool is_found = false;
    for (size_t i = 0; i < all.size; i++) {
        struct text name = in_case(all.devices[i], tolower);
        text_add(&list, "%s, ", name.bytes);
        is_found |= is_same_device(targets->named.bytes, all.devices[i]);
    }
    ov.available_devices_free(&all);
    return is_found ||
           STATUS_FAIL("OpenVINO finds no device '%s' here, only %sauto%s", typed, list.bytes,
                       lw_is_word(typed, "gpu npu") ? "; is its driver installed?" : "");
}

/* Listing the devices loads all their plugins, which would add to the CPU's memory. */
static bool find_targets(struct targets *targets, struct device *device, const char *typed)
{
    text_add(&targets->named, "%.*s", (int)strcspn(device->name.bytes, ":"), device->name.bytes);
    device->is_cpu = strcmp(device->name.bytes, "CPU") == 0;
    if (!lw_is_word(targets->named.bytes, "auto hetero multi batch"))
        return device->is_cpu || check_available(targets, typed);
    if (!openvino_ok(ov.core_get_available_devices(targets->core, &targets->others)))
        return false;
    device->is_cpu = targets->others.size == 1 && strcmp(*targets->others.devices, "CPU") == 0;
    return true;
}

static bool has_property(const struct ov_core *core, const char *device, const char *key)
{
    char *keys = NULL;
    bool has = ov.core_get_property(core, device, "SUPPORTED_PROPERTIES", &keys) == LW_OV_OK &&
               lw_is_word(key, keys);
    ov.free(keys);
    return has;
}

/* OpenVINO takes only YES and NO for a switch, and any other word in only one case, which the
 * present value shows. It may take a word in the wrong case for "undefined". */
static struct text respell(const char *value, const char *present)
{
    struct text text = {0}, upper = in_case(present, toupper), lower = in_case(present, tolower);
    bool is_upper = strcmp(present, upper.bytes) == 0, is_lower = strcmp(present, lower.bytes) == 0;
    uint64_t is_on;
    if (lw_is_word(present, "yes no") && lw_parse_switch(value, &is_on))
        text_add(&text, "%s", is_on ? "YES" : "NO");
    else if (is_upper != is_lower && !strchr(value, '/'))
        text = in_case(value, is_upper ? toupper : tolower);
    else
        text_add(&text, "%s", value);
    return text;
}

static bool set_on(const struct ov_core *core, const char *device, const char *key,
                   const char *value)
{
    char *present = NULL;
    ov.core_get_property(core, device, key, &present);
    struct text respelt = respell(value, present ? present : "");
    ov.free(present);
    lw_ov_status status = ov.core_set_property(core, device, key, respelt.bytes, NULL);
    if (status == LW_OV_OK)
        return true;
    struct text error = openvino_error(status);
    return STATUS_FAIL("cannot set OpenVINO's %s to '%s': %s", key, value, error.bytes);
}

/* Gives how many of the targets have that property, or -1 after a failure. */
static int set_where_known(const struct targets *targets, const char *key, const char *value)
{
    int count = 0;
    for (size_t i = 0; i <= targets->others.size; i++) {
        const char *device = i ? targets->others.devices[i - 1] : targets->named.bytes;
        if (!has_property(targets->core, device, key))
            continue;
        if (!set_on(targets->core, device, key, value))
            return -1;
        count++;
    }
    return count;
}

const char *device_option(const struct worker_settings *settings, const char *key)
{
    for (size_t i = 0; i < settings->count; i++)
        if (settings->items[i].kind == WORKER_SETTING_PROVIDER &&
            strcasecmp(settings->items[i].name, key) == 0)
            return settings->items[i].value;
    return NULL;
}

static bool set_defaults(const struct targets *targets, const struct worker_settings *settings,
                         bool is_cpu)
{
    uint64_t cores = (uint64_t)threads_by_default();
    char threads[24];
    snprintf(threads, sizeof threads, "%" PRIu64, settings->threads ? settings->threads : cores);
    /* ONNX Runtime pins no threads either, once it is told how many to start. */
    bool is_told = settings->threads || settings->runtimes_differ || threads_within_limits();
    const struct {
        const char *key, *value;
        bool applies;
    } defaults[] = {
        {"PERFORMANCE_HINT", "LATENCY", true},
        {"NUM_STREAMS", "1", is_cpu && !device_option(settings, "PERFORMANCE_HINT")},
        {"EXECUTION_MODE_HINT", "ACCURACY", true}, /* Or it may lower the precision. */
        {"INFERENCE_NUM_THREADS", threads, true},
        {"ENABLE_HYPER_THREADING", "YES", settings->threads > cores},
        {"ENABLE_CPU_PINNING", "NO", is_told},
        {"ENABLE_STARTUP_FALLBACK", "NO", true}}; /* Or AUTO's first runs are on the CPU. */
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++)
        if (defaults[i].applies && !device_option(settings, defaults[i].key) &&
            set_where_known(targets, defaults[i].key, defaults[i].value) < 0)
            return false;
    return true;
}

static bool refuse_key(const struct targets *targets, const char *typed)
{
    char *keys = NULL;
    if (ov.core_get_property(targets->core, targets->named.bytes, "SUPPORTED_PROPERTIES", &keys) ==
        LW_OV_OK) {
        struct text advice = {0};
        text_add(&advice, "its properties are %s", keys);
        status_advise(advice.bytes);
    }
    ov.free(keys);
    return STATUS_FAIL("--provider-option: OpenVINO's %s has no property '%s'",
                       targets->named.bytes, typed);
}

static bool set_option(const struct targets *targets, const struct worker_setting *option)
{
    struct text key = in_case(option->name, toupper);
    /* These are the core's own, which no device lists. */
    if (lw_is_word(key.bytes, "cache_dir enable_mmap"))
        return set_on(targets->core, "", key.bytes, option->value);
    int count = set_where_known(targets, key.bytes, option->value);
    return count > 0 || (count == 0 && refuse_key(targets, option->name));
}

bool device_open(struct device *device, const struct worker_settings *settings)
{
    device->name = in_case(settings->provider, toupper);
    if (!openvino_ok(ov.core_create(&device->core)))
        return false;
    struct targets targets = {.core = device->core};
    bool ok = find_targets(&targets, device, settings->provider) &&
              set_defaults(&targets, settings, device->is_cpu);
    for (size_t i = 0; ok && i < settings->count; i++)
        if (settings->items[i].kind == WORKER_SETTING_PROVIDER)
            ok = set_option(&targets, &settings->items[i]);
    if (targets.others.devices)
        ov.available_devices_free(&targets.others);
    return ok;
}

void device_close(struct device *device)
{
    ov.core_free(device->core);
}
