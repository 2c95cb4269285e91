/* Writing a file whole or not at all. */
#include "os/os.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <io.h>

struct contents {
    int (*write)(FILE *stream, void *context);
    void *context;
};

static int fill_and_close(HANDLE file, const struct contents *contents)
{
    int number = _open_osfhandle((intptr_t)file, _O_WRONLY | _O_BINARY);
    FILE *stream = number < 0 ? NULL : _fdopen(number, "wb");
    if (!stream) {
        if (number < 0)
            CloseHandle(file);
        else
            _close(number);
        return EMFILE;
    }
    int error = contents->write(stream, contents->context);
    return fclose(stream) != 0 && !error ? errno : error;
}

static int write_and_rename(const char *path, const struct contents *contents)
{
    char target[LW_PATH_BYTES], draft[LW_PATH_BYTES], *name = NULL;
    DWORD length = GetFullPathNameA(path, sizeof target, target, &name);
    if (length == 0 || length >= sizeof target)
        return length ? ENAMETOOLONG : lw_win32_errno();
    if (!name)
        return EISDIR;
    if (snprintf(draft, sizeof draft, "%.*s.lapwing-%" PRId64 "-%" PRIx64, (int)(name - target),
                 target, lw_os_thread_id(), (uint64_t)lw_os_wall_ns()) >= LW_PATH_BYTES)
        return ENAMETOOLONG;
    HANDLE file =
        CreateFileA(draft, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return lw_win32_errno();
    int error = fill_and_close(file, contents);
    if (!error && !MoveFileExA(draft, target, MOVEFILE_REPLACE_EXISTING))
        error = lw_win32_errno();
    if (error)
        DeleteFileA(draft);
    return error;
}

int lw_os_file_replace(const char *path, int (*write)(FILE *stream, void *context), void *context)
{
    LW_KEEP_LAST_ERROR;
    const struct contents contents = {write, context};
    HANDLE old = CreateFileA(path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                             OPEN_EXISTING, 0, NULL);
    if (old == INVALID_HANDLE_VALUE) {
        int error = lw_win32_errno();
        if (error == ENOENT)
            return write_and_rename(path, &contents);
        return lw_win32_is_folder(path) ? EISDIR : error;
    }
    if (GetFileType(old) != FILE_TYPE_DISK)
        return fill_and_close(old, &contents);
    CloseHandle(old);
    return write_and_rename(path, &contents);
}
