#include "base/hash.h"
#include "os/os.h"
#include "os/windows/win32.h"
#include "text/secrets.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <winternl.h>

const char *lw_os_setting(const char *name)
{
    LW_KEEP_LAST_ERROR;
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void lw_os_wipe_in_children(void *pages, size_t bytes)
{
    (void)pages; /* No child inherits memory here. */
    (void)bytes;
}

uint64_t lw_os_family_key(void)
{
    return 0;
}

bool lw_os_is_forked(void)
{
    return false;
}

int64_t lw_os_pid(void)
{
    return GetCurrentProcessId();
}

int64_t lw_os_parent_pid(void)
{
    PROCESS_BASIC_INFORMATION process = {0};
    NtQueryInformationProcess(GetCurrentProcess(), ProcessBasicInformation, &process,
                              sizeof process, NULL);
    return (int64_t)process.InheritedFromUniqueProcessId;
}

int64_t lw_os_thread_id(void)
{
    return GetCurrentThreadId();
}

uint64_t lw_os_process_key(int64_t pid)
{
    LW_KEEP_LAST_ERROR;
    pid = pid ? pid : lw_os_pid();
    FILETIME created = {0}, unused;
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)pid);
    if (process) {
        GetProcessTimes(process, &created, &unused, &unused, &unused);
        CloseHandle(process);
    }
    char host[256];
    lw_os_host_name(host, sizeof host);
    const int64_t parts[] = {pid, lw_win32_units(created)};
    return lw_hash_bytes(parts, sizeof parts, lw_hash_text(host));
}

bool lw_os_has_host_pids(void)
{
    return true;
}

/* As UTF-8, cut between two characters. */
static void copy_text(char *text, size_t size, const wchar_t *from)
{
    memset(text, 0, size);
    for (int units; *from; from += units) {
        char character[6];
        units = IS_SURROGATE_PAIR(from[0], from[1]) ? 2 : 1;
        size_t bytes = (size_t)WideCharToMultiByte(CP_UTF8, 0, from, units, character,
                                                   sizeof character, NULL, NULL);
        if (bytes >= size)
            return;
        memcpy(text, character, bytes);
        text += bytes;
        size -= bytes;
    }
}

void lw_os_host_name(char *text, size_t size)
{
    LW_KEEP_LAST_ERROR;
    wchar_t name[256];
    DWORD length = sizeof name / sizeof *name;
    copy_text(text, size, GetComputerNameExW(ComputerNameDnsHostname, name, &length) ? name : L"");
}

typedef HRESULT(WINAPI *describer)(HANDLE thread, wchar_t **name);

/* MinGW's import library lacks it. A search takes the loader's lock, which could deadlock in a
 * thread that is exiting, so only the first calls search. */
static describer find_describer(void)
{
    static describer found;
    static bool has_searched;
    if (!__atomic_load_n(&has_searched, __ATOMIC_ACQUIRE)) {
        HMODULE library = GetModuleHandleW(L"kernelbase.dll");
        __atomic_store_n(&found, (describer)lw_os_library_find(library, "GetThreadDescription"),
                         __ATOMIC_RELAXED);
        __atomic_store_n(&has_searched, true, __ATOMIC_RELEASE);
    }
    return __atomic_load_n(&found, __ATOMIC_RELAXED);
}

/* GetThreadDescription allocates from the system's heap, which a host's malloc does not replace. */
void lw_os_thread_name(char *text, size_t size)
{
    LW_KEEP_LAST_ERROR;
    describer describe = find_describer();
    wchar_t *name = NULL;
    copy_text(text, size, describe && SUCCEEDED(describe(GetCurrentThread(), &name)) ? name : L"");
    LocalFree(name);
}

void lw_os_command_line(char *text, size_t size)
{
    LW_KEEP_LAST_ERROR;
    copy_text(text, size, GetCommandLineW());
    lw_hide_secrets(text, strlen(text));
}

/* There is no fork, and no file is kept. */
void lw_os_close_kept_files(void)
{
}

void lw_os_watch_exit(void (*handler)(int status, void *unused))
{
    (void)handler;
}
