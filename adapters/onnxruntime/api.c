#include "api.h"

#include "worker/library.h"
#include "worker/status.h"

#include "api/private.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define OLDEST_API 15

enum {
    MAX_WARNINGS = 3
};

const union lw_ort_api *ort;
uint32_t ort_version;
static const struct lw_ort_base *base;
static void *loaded;

/* Release 1.N has API N. Asking for a later one would make the runtime print a complaint. */
static uint32_t newest_shared_api(const char *release)
{
    char *end;
    unsigned long major = strtoul(release, &end, 10);
    unsigned long minor = *end == '.' ? strtoul(end + 1, NULL, 10) : 0;
    return major > 1 || minor > LW_ORT_API_VERSION ? LW_ORT_API_VERSION : (uint32_t)minor;
}

static bool accept_library(void *library, const char *path, struct text *why)
{
    void *symbol = dlsym(library, "OrtGetApiBase");
    if (!symbol) {
        text_add(why, "%s is some other library, without OrtGetApiBase", path);
        return false;
    }
    const struct lw_ort_base *(*get_base)(void);
    memcpy(&get_base, &symbol, sizeof get_base);
    base = get_base();
    const char *release = base->GetVersionString();
    ort_version = newest_shared_api(release);
    ort = ort_version >= OLDEST_API ? base->GetApi(ort_version) : NULL;
    if (!ort) {
        text_add(why, "%s is version %s, and 1.%d or later is needed", path, release, OLDEST_API);
        return false;
    }
    loaded = library;
    return true;
}

void *ort_symbol(const char *name)
{
    return dlsym(loaded, name);
}

bool ort_load(const char *path, struct runtime_facts *facts)
{
    const struct library_search search = {
        .names = (const char *const[]){"libonnxruntime.so.1", "libonnxruntime.so", NULL},
        .in_prefix = "lib*/libonnxruntime.so*",
        .in_packages = "onnxruntime/capi/libonnxruntime.so*",
        .prefix = "/opt/onnxruntime",
#ifdef RUNTIME_FOUND_AT_BUILD
        .found_at_build = RUNTIME_FOUND_AT_BUILD,
#endif
        .which_file =
            "--runtime-lib names the file to load: lib/libonnxruntime.so in a release, or "
            "onnxruntime/capi/libonnxruntime.so.VERSION in the Python package",
        .how_to_install = "run pip install onnxruntime, or install conda-forge's onnxruntime-cpp",
        .accept = accept_library};
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    if (!library_load(&search, path))
        return false;
    text_add(&facts->backend, "onnxruntime %s", base->GetVersionString());
    library_locate(base, facts);
    return true;
}

/* The length of a leading "/a/file.cc:12 void function(int) const [with T = float] ", or 0. */
static size_t source_location_length(const char *message)
{
    size_t word = strcspn(message, " \n");
    const char *colon = memrchr(message, ':', word);
    if (*message != '/' || !colon || !isdigit((unsigned char)colon[1]))
        return 0;
    const char *end = message + word;
    bool seen_parameters = false;
    for (int depth = 0; *end; end++) {
        depth += (strchr("([<", *end) != NULL) - (strchr(")]>", *end) != NULL);
        seen_parameters |= *end == ')';
        if (*end == ' ' && depth == 0 && seen_parameters && strncmp(end, " const", 6) != 0 &&
            strncmp(end, " [with ", 7) != 0)
            return (size_t)(end + 1 - message);
    }
    return 0;
}

/* One line, without the runtime's source locations, which can be far longer than the cause. */
static void add_message(struct text *text, const char *message)
{
    for (;;) {
        message += strspn(message, " \t\r\n");
        message += source_location_length(message);
        size_t word = strcspn(message, " \t\r\n");
        if (!*message)
            return;
        const char *joint = memmem(message, word, ":/", 2); /* As in "failed:/a/file.cc:12". */
        if (joint && source_location_length(joint + 1))
            word = (size_t)(joint + 1 - message);
        if (word)
            text_add(text, "%s%.*s", text->length ? " " : "", (int)word, message);
        message += word;
    }
}

bool ort_ok(OrtStatus *status)
{
    if (!status)
        return true;
    struct text message = {0};
    add_message(&message, ort->GetErrorMessage(status));
    ort->ReleaseStatus(status);
    return STATUS_FAIL("%s", message.bytes);
}

void ort_free(OrtAllocator *allocator, void *memory)
{
    ort->ReleaseStatus(ort->AllocatorFree(allocator, memory));
}

/* Any of the runtime's threads may log. Its errors also come back as a status, so they are dropped,
 * as is its remark on unused weights, which has no bearing on a measurement. */
static void record_warning(void *context, lw_ort_enum severity, const char *category,
                           const char *log_id, const char *location, const char *message)
{
    static atomic_uint_fast64_t seen;
    (void)context, (void)category, (void)log_id, (void)location;
    if (severity != LW_ORT_LOGGING_LEVEL_WARNING || strstr(message, "Removing initializer"))
        return;
    uint64_t earlier = seen++;
    if (earlier < MAX_WARNINGS) {
        struct text text = {0};
        text_add(&text, "ONNX Runtime says:");
        add_message(&text, message);
        lapwing_private_warn("runtime_warning", text.bytes);
    } else if (earlier == MAX_WARNINGS) {
        lapwing_private_warn("runtime_warning", "ONNX Runtime's later warnings are left out.");
    }
}

OrtEnv *ort_environment(void)
{
    OrtEnv *environment = NULL;
    if (ort_ok(ort->CreateEnvWithCustomLogger(record_warning, NULL, LW_ORT_LOGGING_LEVEL_WARNING,
                                              "lapwing", &environment)) &&
        ort_ok(ort->DisableTelemetryEvents(environment)))
        return environment;
    ort->ReleaseEnv(environment);
    return NULL;
}
