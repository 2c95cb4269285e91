#include "api.h"

#include "elements.h"
#include "message.h"

#include "worker/library.h"
#include "worker/status.h"

#include <dlfcn.h>
#include <string.h>

#define OLDEST_RELEASE "2024.3"

struct lw_ov_api ov;
static const void *in_library;

/* Gives the name of a needed call that the library lacks, or null. */
static const char *find_calls(void *library)
{
#define CALL_ROW(result, name, ...) {"ov_" #name, (void *)&ov.name},
    static const struct library_call needed[] = {LW_OV_CALLS(CALL_ROW)};
    static const struct library_call later[] = {LW_OV_LATER_CALLS(CALL_ROW)};
    library_find_calls(library, later, sizeof later / sizeof *later);
    return library_find_calls(library, needed, sizeof needed / sizeof *needed);
}

/* A build is named as in "2024.6.0-17404-4c0f47d2335-releases/2024/6". */
static void add_release(struct text *text)
{
    lw_ov_version version;
    if (ov.get_openvino_version(&version) != LW_OV_OK) {
        text_add(text, "of an unknown version");
        return;
    }
    text_add(text, "%.*s", (int)strcspn(version.buildNumber, "-"), version.buildNumber);
    ov.version_free(&version);
}

static bool accept_library(void *library, const char *path, struct text *why)
{
    in_library = dlsym(library, "ov_core_create");
    if (!in_library) {
        text_add(why, "%s is not OpenVINO's C library, libopenvino_c.so", path);
        return false;
    }
    const char *lacking = find_calls(library);
    if (lacking) {
        text_add(why, "%s lacks %s, and " OLDEST_RELEASE " or later is needed", path, lacking);
        return false;
    }
    if (elements_find_numbers())
        return true;
    text_add(why, "%s is OpenVINO ", path);
    add_release(why);
    text_add(why, ", which numbers its element types unlike releases " OLDEST_RELEASE " to 2026.5");
    return false;
}

bool openvino_load(const char *path, struct runtime_facts *facts)
{
    const struct library_search search = {
        .names = (const char *const[]){"libopenvino_c.so", NULL},
        .in_prefix = "lib*/libopenvino_c.so* lib/*-linux-*/libopenvino_c.so* "
                     "openvino*/runtime/lib/*/libopenvino_c.so*",
        .in_packages = "openvino/libs/libopenvino_c.so*",
        .prefix = "/opt/intel",
#ifdef RUNTIME_FOUND_AT_BUILD
        .found_at_build = RUNTIME_FOUND_AT_BUILD,
#endif
        .which_file = "--runtime-lib names the file to load: libopenvino_c.so in a release, "
                      "or openvino/libs/libopenvino_c.so.NNNN in the Python package",
        .how_to_install = "run pip install openvino, or install conda-forge's openvino",
        .accept = accept_library};
    if (!library_load(&search, path))
        return false;
    text_add(&facts->backend, "openvino ");
    add_release(&facts->backend);
    library_locate(in_library, facts);
    return true;
}

struct text openvino_error(lw_ov_status status)
{
    /* A refused argument leaves the message of an earlier failure. */
    const char *message = status == LW_OV_INVALID_C_PARAM ? NULL : ov.get_last_err_msg();
    struct text text = message_shorten(message ? message : ov.get_error_info(status));
    ov.free(message);
    return text;
}

bool openvino_ok(lw_ov_status status)
{
    if (status == LW_OV_OK)
        return true;
    struct text error = openvino_error(status);
    return STATUS_FAIL("%s", error.bytes);
}
