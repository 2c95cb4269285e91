#include "runtime.h"

#include "status.h"
#include "text.h"

#include "api/private.h"

#include <ctype.h>
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdatomic.h>
#include <unistd.h>

#define OLDEST_API 15
#if ORT_API_VERSION < OLDEST_API
#error "The adapter needs the headers of ONNX Runtime 1.15 or later"
#endif

enum {
    MAX_WARNINGS = 3
};

const OrtApi *ort;
uint32_t ort_version;
static const OrtApiBase *base;

/* Release 1.N has API N. Asking for a later one would make the runtime print a complaint. */
static uint32_t newest_shared_api(const char *release)
{
    char *end;
    unsigned long major = strtoul(release, &end, 10);
    unsigned long minor = *end == '.' ? strtoul(end + 1, NULL, 10) : 0;
    return major > 1 || minor > ORT_API_VERSION ? ORT_API_VERSION : (uint32_t)minor;
}

void runtime_record(void)
{
    struct text backend = {0};
    text_add(&backend, "onnxruntime %s", base->GetVersionString());
    lapwing_private_fact("backend", backend.bytes);
    Dl_info library;
    char path[PATH_MAX];
    if (dladdr(base, &library) && realpath(library.dli_fname, path))
        lapwing_private_fact("library", path);
}

/* Libraries are never unloaded: the runtime's destructors must run at exit. */
static bool try_library(const char *path, struct text *why)
{
    *why = (struct text){0};
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        text_add(why, "%s", dlerror());
        return false;
    }
    void *symbol = dlsym(library, "OrtGetApiBase");
    if (!symbol) {
        text_add(why, "%s is some other library, without OrtGetApiBase", path);
        return false;
    }
    const OrtApiBase *(*get_base)(void);
    memcpy(&get_base, &symbol, sizeof get_base);
    base = get_base();
    const char *release = base->GetVersionString();
    ort_version = newest_shared_api(release);
    ort = ort_version >= OLDEST_API ? base->GetApi(ort_version) : NULL;
    if (!ort) {
        text_add(why, "%s is version %s, and 1.%d or later is needed", path, release, OLDEST_API);
        return false;
    }
    return true;
}

static bool try_matches(const char *prefix, const char *pattern, struct text *why)
{
    if (!prefix || !*prefix)
        return false;
    struct text full = {0};
    for (; *prefix; prefix++)
        text_add(&full, "%s%c", strchr("*?[\\", *prefix) ? "\\" : "", *prefix);
    text_add(&full, "/%s", pattern);
    glob_t matches;
    if (glob(full.bytes, 0, NULL, &matches) != 0)
        return false;
    bool loaded = false;
    for (size_t i = 0; i < matches.gl_pathc && !loaded; i++)
        loaded = try_library(matches.gl_pathv[i], why);
    globfree(&matches);
    return loaded;
}

/* `why` is left with the fault of the last file that was there but could not be used. */
static bool try_usual_places(struct text *why)
{
    struct text absent;
    if (try_library("libonnxruntime.so.1", &absent) || try_library("libonnxruntime.so", &absent))
        return true;

    const char *prefixes[] = {getenv("VIRTUAL_ENV"), getenv("CONDA_PREFIX"), "/usr/local",
                              "/opt/onnxruntime"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        if (try_matches(prefixes[i], "lib*/libonnxruntime.so*", why) ||
            try_matches(prefixes[i],
                        "lib*/python3*/site-packages/onnxruntime/capi/libonnxruntime.so*", why))
            return true;
    }
#ifdef RUNTIME_FOUND_AT_BUILD
    if (access(RUNTIME_FOUND_AT_BUILD, F_OK) == 0)
        return try_library(RUNTIME_FOUND_AT_BUILD, why);
#endif
    return false;
}

static bool load_named(const char *path)
{
    /* Given a bare name, dlopen would not look in the current folder. */
    struct text file = {0};
    struct text why;
    text_add(&file, "./%s", path);
    return try_library(strchr(path, '/') ? path : file.bytes, &why) ||
           STATUS_FAIL("cannot use --runtime-lib: %s", why.bytes);
}

static bool load_any(void)
{
    struct text why = {0};
    return try_usual_places(&why) ||
           STATUS_FAIL("found no usable ONNX Runtime%s%s%s: install conda-forge's onnxruntime-cpp, "
                       "or Python's onnxruntime in the active environment",
                       why.length ? " (" : "", why.bytes, why.length ? ")" : "");
}

bool runtime_load(const char *path)
{
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    status_advise("--runtime-lib names the file to load: lib/libonnxruntime.so in a release, or "
                  "onnxruntime/capi/libonnxruntime.so.VERSION in the Python package");
    if (!(path ? load_named(path) : load_any()))
        return false;
    status_advise("");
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

bool runtime_ok(OrtStatus *status)
{
    if (!status)
        return true;
    struct text message = {0};
    add_message(&message, ort->GetErrorMessage(status));
    ort->ReleaseStatus(status);
    return STATUS_FAIL("%s", message.bytes);
}

/* Any of the runtime's threads may log. Its errors also come back as a status, so they are dropped,
 * as is its remark on unused weights, which has no bearing on a measurement. */
static void record_warning(void *context, OrtLoggingLevel severity, const char *category,
                           const char *log_id, const char *location, const char *message)
{
    static atomic_uint_fast64_t seen;
    (void)context, (void)category, (void)log_id, (void)location;
    if (severity != ORT_LOGGING_LEVEL_WARNING || strstr(message, "Removing initializer"))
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

OrtEnv *runtime_environment(void)
{
    OrtEnv *environment = NULL;
    if (runtime_ok(ort->CreateEnvWithCustomLogger(record_warning, NULL, ORT_LOGGING_LEVEL_WARNING,
                                                  "lapwing", &environment)) &&
        runtime_ok(ort->DisableTelemetryEvents(environment)))
        return environment;
    ort->ReleaseEnv(environment);
    return NULL;
}
