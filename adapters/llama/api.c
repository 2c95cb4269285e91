#include "api.h"

#include "log.h"

#include "worker/library.h"
#include "worker/status.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A package without the headers has only the numbered name. */
#define FILE_NAMES "libllama.so", "libllama.so.1", "libllama.so.0"

struct lw_llama_api api;
static void *in_llama, *in_ggml; /* An address in each library. */

static bool accept_library(void *library, const char *path, struct text *why)
{
#define ROW(result, name, ...) {#name, (void *)&api.name},
    static const struct library_call needed[] = {LW_LLAMA_CALLS(ROW)};
    static const struct library_call later[] = {LW_LLAMA_LATER_CALLS(ROW)
                                                    LW_LLAMA_LATEST_CALLS(ROW)};
#undef ROW
    in_llama = dlsym(library, "llama_backend_init");
    in_ggml = dlsym(library, "ggml_backend_load_all");
    if (!in_llama) {
        text_add(why, "%s is some other library, without llama_backend_init", path);
        return false;
    }
    library_find_calls(library, later, sizeof later / sizeof *later);
    const char *lacking = library_find_calls(library, needed, sizeof needed / sizeof *needed);
    if (lacking)
        text_add(why, "%s lacks %s, so it is too old or too new for this Lapwing", path, lacking);
    return !lacking;
}

/* As in a release archive, a build's folder, a source tree or a prefix. */
static bool find_in_folder(const char *folder, char found[static PATH_MAX])
{
    static const char *const places[] = {".", "bin", "build/bin", "lib", "lib64"};
    static const char *const names[] = {FILE_NAMES};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        for (size_t j = 0; j < sizeof names / sizeof *names; j++)
            if (snprintf(found, PATH_MAX, "%s/%s/%s", folder, places[i], names[j]) < PATH_MAX &&
                access(found, F_OK) == 0)
                return true;
    return false;
}

static bool find_beside(const char *program, char found[static PATH_MAX])
{
    char real[PATH_MAX];
    if (!realpath(program, real))
        return false;
    char *folder = dirname(real);
    return find_in_folder(folder, found) || find_in_folder(dirname(folder), found);
}

/* The copy that the user's own llama.cpp programs use. */
static bool find_beside_programs(char found[static PATH_MAX])
{
    static const char *const programs[] = {"llama-cli", "llama-bench", "llama-server", "llama"};
    for (const char *rest = getenv("PATH"); rest && *rest; rest += strspn(rest, ":")) {
        int length = (int)strcspn(rest, ":");
        for (size_t i = 0; *rest == '/' && i < sizeof programs / sizeof *programs; i++) {
            char program[PATH_MAX];
            if (snprintf(program, PATH_MAX, "%.*s/%s", length, rest, programs[i]) < PATH_MAX &&
                find_beside(program, found))
                return true;
        }
        rest += length;
    }
    return false;
}

static bool load_library(const char *path)
{
    char found[PATH_MAX];
    /* Debian has kept it in a private folder, which dlopen names with $LIB. */
    const char *const names[] = {found, FILE_NAMES, "/usr/$LIB/llama/libllama.so.1",
                                 "/usr/$LIB/llama/libllama.so.0", NULL};
    bool is_found = path ? find_in_folder(path, found) : find_beside_programs(found);
    const struct library_search search = {
        .names = is_found ? names : names + 1,
        .in_prefix = "lib*/libllama.so*",
        .in_packages = "llama_cpp/lib/libllama.so*",
        .prefix = "/opt/llama.cpp",
#ifdef RUNTIME_FOUND_AT_BUILD
        .found_at_build = RUNTIME_FOUND_AT_BUILD,
#endif
        .which_file = "--runtime-lib takes libllama.so, or the folder of a llama.cpp build "
                      "or release that holds it",
        .how_to_install = "install conda-forge's llama.cpp, run pip install llama-cpp-python, or "
                          "give --runtime-lib the libllama.so of a build",
        .accept = accept_library};
    return library_load(&search, path && is_found ? found : path);
}

static struct ggml_backend_device *cpu_device(void)
{
    return api.ggml_backend_dev_by_type(LW_GGML_BACKEND_DEVICE_TYPE_CPU);
}

/* ggml searches the folder that it was built to use, and then the current one, which must not be
 * the user's. `cmake --install` puts backends in bin/. */
static bool load_backends(void)
{
    Dl_info ggml;
    char file[PATH_MAX];
    if (!dladdr(in_ggml, &ggml) || !realpath(ggml.dli_fname, file))
        return STATUS_FAIL("cannot find the folder of llama.cpp's libggml");
    const char *folder = dirname(file);
    int before = open(".", O_PATH | O_CLOEXEC);
    bool ok = before >= 0 && chdir(folder) == 0;
    if (ok) {
        api.ggml_backend_load_all();
        struct text programs = {0};
        text_add(&programs, "%s/../bin", folder);
        if (!cpu_device() && access(programs.bytes, F_OK) == 0)
            api.ggml_backend_load_all_from_path(programs.bytes);
    }
    ok = (ok && fchdir(before) == 0) ||
         STATUS_FAIL("cannot look for llama.cpp's backends in %s: %s", folder, strerror(errno));
    if (before >= 0)
        close(before);
    return ok && (cpu_device() || STATUS_FAIL("llama.cpp has no backend for this CPU: its "
                                              "libggml-cpu*.so files belong in %s",
                                              folder));
}

static bool keep_call(void *member, void *address)
{
    memcpy(member, (const void *)&address, sizeof address);
    return address != NULL;
}

static bool find_cpu_calls(void)
{
    struct ggml_backend_reg *backend = api.ggml_backend_dev_backend_reg(cpu_device());
#define FIND(result, name, ...) \
    keep_call((void *)&api.name, api.ggml_backend_reg_get_proc_address(backend, #name)) &&
    return (LW_LLAMA_CPU_CALLS(FIND) true) ||
           STATUS_FAIL("this llama.cpp's CPU backend has no thread pool: use another build");
#undef FIND
}

static void describe_version(struct text *text)
{
    text_add(text, "llama.cpp");
    if (api.llama_version)
        text_add(text, " %s", api.llama_version());
    if (!api.ggml_version || !api.ggml_commit) {
        text_add(text, ", too old to tell its version");
        return;
    }
    text_add(text, ", ggml %s", api.ggml_version());
    if (strcmp(api.ggml_commit(), "unknown") != 0 && *api.ggml_commit())
        text_add(text, " (%s)", api.ggml_commit());
}

/* Not every build tells its BLAS, which then takes all the cores. */
static void limit_blas_threads(int threads)
{
    static const char *const names[] = {"MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                                        "BLIS_NUM_THREADS"};
    struct text count = {0};
    text_add(&count, "%d", threads);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        setenv(names[i], count.bytes, 1);
}

bool api_load(const char *path, int threads, struct runtime_facts *facts)
{
    limit_blas_threads(threads);
    /* Or, on an exception, ggml attaches a debugger, which writes where the report belongs. */
    setenv("GGML_NO_BACKTRACE", "1", 1);
    if (!load_library(path))
        return false;
    library_locate(in_llama, facts);
    describe_version(&facts->backend);
    log_capture();
    if (!load_backends() || !find_cpu_calls())
        return false;
    api.llama_backend_init();
    return true;
}

/* The numbers of the other types have shifted, but only a GPU has memory of its own. */
static struct text describe_devices(bool with_memory)
{
    struct text list = {0};
    for (size_t i = 0; i < api.ggml_backend_dev_count(); i++) {
        struct ggml_backend_device *device = api.ggml_backend_dev_get(i);
        size_t free_bytes = 0, bytes = 0;
        api.ggml_backend_dev_memory(device, &free_bytes, &bytes);
        if (api.ggml_backend_dev_type(device) != LW_GGML_BACKEND_DEVICE_TYPE_CPU &&
            (bytes > 0) == with_memory) {
            text_separate(&list, ", ");
            text_add(&list, "%s", api.ggml_backend_dev_description(device));
        }
    }
    return list;
}

struct text api_gpus(void)
{
    return api.llama_supports_gpu_offload() ? describe_devices(true) : (struct text){0};
}

struct text api_cpu_helpers(void)
{
    return describe_devices(false);
}
