/* What the files of this folder share. */
#ifndef LW_OS_WINDOWS_WIN32_H
#define LW_OS_WINDOWS_WIN32_H

#include <stdbool.h>
#include <stdint.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define LW_WIN32_TIME_UNIT_NS 100

static inline void lw_win32_restore_error(const DWORD *error)
{
    SetLastError(*error);
}

/* Until the block ends. A scope may close between a host's failed call and its GetLastError. */
#define LW_KEEP_LAST_ERROR \
    __attribute__((cleanup(lw_win32_restore_error), unused)) DWORD kept_error = GetLastError()

/* The thread's last error, as an errno. A recording holds these, so each has Linux's number. */
int lw_win32_errno(void);

static inline int64_t lw_win32_units(FILETIME time)
{
    return (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

bool lw_win32_is_folder(const char *path);

int64_t lw_win32_thread_cpu_ns(HANDLE thread);

/* Returns false as soon as `interrupt`, which may be null, is signalled. */
bool lw_win32_wait_until(int64_t monotonic_ns, HANDLE interrupt);

#endif
