#include "support/support.h"

#include "os/cpu.h"
#include "os/windows/win32.h"

/* A temporary file, which is read back as it is closed. */
static struct memory_stream {
    FILE *stream;
    char **grown; /* Or else the text goes to `room` bytes of `fixed`. */
    size_t *size;
    char *fixed;
    size_t room;
} streams[8];

static struct memory_stream *find_stream(const FILE *stream)
{
    for (size_t i = 0; i < LENGTH(streams); i++)
        if (streams[i].stream == stream)
            return &streams[i];
    return NULL;
}

static FILE *open_stream(struct memory_stream opened)
{
    char folder[MAX_PATH], path[MAX_PATH];
    assert_true(GetTempPathA(sizeof folder, folder) && GetTempFileNameA(folder, "lw", 0, path));
    opened.stream = fopen(path, "w+bD");
    assert_non_null(find_stream(NULL));
    *find_stream(NULL) = opened;
    return opened.stream;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
FILE *open_memstream(char **text, size_t *size)
{
    return open_stream((struct memory_stream){.grown = text, .size = size});
}

FILE *fmemopen(void *text, size_t size, const char *mode)
{
    assert_string_equal(mode, "w");
    return open_stream((struct memory_stream){.fixed = text, .room = size});
}

static void read_back(struct memory_stream *closing)
{
    if (closing->grown) {
        *closing->size = (size_t)ftell(closing->stream);
        closing->room = *closing->size + 1;
        closing->fixed = *closing->grown = malloc(closing->room);
    }
    rewind(closing->stream);
    closing->fixed[fread(closing->fixed, 1, closing->room - 1, closing->stream)] = '\0';
    closing->stream = NULL;
}

int __real_fclose(FILE *stream);
int __wrap_fclose(FILE *stream);

int __wrap_fclose(FILE *stream)
{
    if (find_stream(stream))
        read_back(find_stream(stream));
    return __real_fclose(stream);
}

int name_this_thread(const char *name)
{
    typedef HRESULT(WINAPI * namer)(HANDLE thread, const wchar_t *name);
    namer give_name =
        (namer)lw_os_library_find(GetModuleHandleW(L"kernelbase.dll"), "SetThreadDescription");
    wchar_t wide[64];
    assert_true(MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, LENGTH(wide)));
    assert_true(SUCCEEDED(give_name(GetCurrentThread(), wide)));
    return 0;
}

int gettid(void)
{
    return (int)GetCurrentThreadId();
}

char *strsep(char **text, const char *separators)
{
    char *start = *text;
    *text = start ? strpbrk(start, separators) : NULL;
    if (*text)
        *(*text)++ = '\0';
    return start;
}

/* POSIX fixes the sequence, and the seeded tests count on it. */
double erand48(unsigned short state[3])
{
    uint64_t value = 0;
    memcpy(&value, state, 3 * sizeof *state);
    value = (value * 0x5DEECE66D + 0xB) & ((1ULL << 48) - 1);
    memcpy(state, &value, 3 * sizeof *state);
    return (double)value * 0x1p-48;
}

/* On Linux an empty root hides the machine's load from a scripted benchmark. */
static bool is_machine_hidden;

int lw_os_set_root(const char *folder)
{
    is_machine_hidden = folder != NULL;
    return 0;
}

struct lw_os_system_cpu __real_lw_os_system_cpu_read(void);
struct lw_os_system_cpu __wrap_lw_os_system_cpu_read(void);

struct lw_os_system_cpu __wrap_lw_os_system_cpu_read(void)
{
    return is_machine_hidden ? (struct lw_os_system_cpu){-1, -1, -1}
                             : __real_lw_os_system_cpu_read();
}
