#include "provider_threads.h"

#include "api.h"
#include "provider.h"

#include "worker/threads.h"

#include "api/private.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define OPENVINO_THREADS "INFERENCE_NUM_THREADS"

static int wanted(const struct worker_settings *settings)
{
    return settings->threads ? (int)settings->threads : threads_by_default();
}

int provider_threads_of_session(const struct worker_settings *settings)
{
    return settings->threads || settings->runtimes_differ ? wanted(settings)
                                                          : threads_within_limits();
}

/* The option that sizes the provider's pool, or null. */
static const char *pool_key(const struct worker_settings *settings)
{
    enum provider provider = provider_named(settings->provider);
    if (provider == PROVIDER_OPENVINO && strstr(provider_openvino_device(settings), "CPU"))
        return "num_of_threads";
    return provider == PROVIDER_XNNPACK ? "intra_op_num_threads" : NULL;
}

/* What the user's own options ask for, or null. In OpenVINO, load_config has the last word. */
static const char *own_count(const struct worker_settings *settings)
{
    const char *key = pool_key(settings);
    if (!key)
        return NULL;
    const char *in_config = strstr(provider_option(settings, "load_config", ""), OPENVINO_THREADS);
    if (!in_config)
        return provider_option(settings, key, NULL);
    in_config += strlen(OPENVINO_THREADS);
    return in_config + strspn(in_config, "\": \t\r\n");
}

/* The size of that pool. 0 if the user's own option leaves it to the provider. */
static int pool_size(const struct worker_settings *settings)
{
    const char *own = own_count(settings);
    long count = own ? strtol(own, NULL, 10) : wanted(settings);
    return count > 0 && count <= INT_MAX ? (int)count : 0;
}

const char *provider_threads_option(const struct worker_settings *settings, struct text *value)
{
    const char *key = pool_key(settings);
    int count = pool_size(settings);
    if (!key || !count || provider_option(settings, key, NULL))
        return NULL;
    /* num_of_threads also makes a request for each thread, which costs memory. */
    if (provider_named(settings->provider) == PROVIDER_OPENVINO && ort_version >= 23 &&
        !provider_option(settings, "load_config", NULL)) {
        text_add(value, "{\"CPU\":{\"" OPENVINO_THREADS "\":\"%d\"}}", count);
        return "load_config";
    }
    text_add(value, "%d", count);
    return key;
}

void provider_threads_export(const struct worker_settings *settings)
{
    if (provider_named(settings->provider) != PROVIDER_DNNL)
        return;
    struct text count = {0};
    text_add(&count, "%d", wanted(settings));
    setenv("OMP_NUM_THREADS", count.bytes, 1);
}

static void warn_not_passed(const struct worker_settings *settings, const char *reason)
{
    struct text message = {0};
    text_add(&message, "--threads %d did not reach the provider %s, because %s.", wanted(settings),
             provider_short_name(settings->provider).bytes, reason);
    if (settings->threads)
        lapwing_private_warn("threads_not_passed", message.bytes);
}

/* Whether it may compute on the CPU with threads that nothing here can count. */
static bool hides_threads(const struct worker_settings *settings)
{
    enum provider provider = provider_named(settings->provider);
    return provider == PROVIDER_OTHER || (provider == PROVIDER_OPENVINO &&
                                          strcmp(provider_openvino_device(settings), "AUTO") == 0);
}

void provider_threads_record(const struct worker_settings *settings)
{
    struct text fact = {0};
    int count = pool_size(settings);
    if (!pool_key(settings) && !provider_is_on_cpu(settings))
        text_add(&fact, "%d for nodes on the CPU; not passed to the provider", count);
    else if (!count)
        text_add(&fact, "unknown: its options leave the number to the provider");
    else if (provider_named(settings->provider) == PROVIDER_OPENVINO &&
             count > threads_by_default())
        text_add(&fact, "at most %d: OpenVINO starts no more than it has CPUs", count);
    else
        text_add(&fact, "%d", count);
    lapwing_private_fact("threads", fact.bytes);

    if (count != wanted(settings))
        warn_not_passed(settings, "a --provider-option sets its threads");
    else if (hides_threads(settings))
        warn_not_passed(settings, "it has no setting for threads that Lapwing knows: "
                                  "look for a --provider-option");
}
