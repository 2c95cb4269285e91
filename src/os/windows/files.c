/* Paths are in the process's code page, as they are for fopen. */
#include "base/array.h"
#include "os/os.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

int lw_win32_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        return EACCES;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_INVALID_NAME:
    case ERROR_FILENAME_EXCED_RANGE:
        return EINVAL;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_FILE_TOO_LARGE:
        return EFBIG;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
        return ENOMEM;
    default:
        return EIO;
    }
}

bool lw_win32_is_folder(const char *path)
{
    DWORD attributes = GetFileAttributesA(path);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

static bool is_file(const char *path)
{
    return !(GetFileAttributesA(path) &
             FILE_ATTRIBUTE_DIRECTORY); /* A failure has every bit set. */
}

static HANDLE open_for_reading(const char *path, DWORD sharing)
{
    return CreateFileA(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE | sharing, NULL,
                       OPEN_EXISTING, 0, NULL);
}

static int map_for_reading(struct lw_os_view *view, HANDLE file)
{
    LARGE_INTEGER size;
    if (GetFileType(file) != FILE_TYPE_DISK)
        return EINVAL;
    if (!GetFileSizeEx(file, &size))
        return lw_win32_errno();
    if (size.QuadPart == 0)
        return 0;
    HANDLE section = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!section)
        return lw_win32_errno();
    view->base = MapViewOfFile(section, FILE_MAP_READ, 0, 0, (size_t)size.QuadPart);
    int error = view->base ? 0 : lw_win32_errno();
    view->size = view->base ? (size_t)size.QuadPart : 0;
    CloseHandle(section);
    return error;
}

int lw_os_view_open(struct lw_os_view *view, const char *path)
{
    LW_KEEP_LAST_ERROR;
    *view = (struct lw_os_view){0};
    if (lw_win32_is_folder(path))
        return EISDIR;
    HANDLE file = open_for_reading(path, 0);
    if (file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION) {
        view->in_use = true;
        file = open_for_reading(path, FILE_SHARE_WRITE);
    }
    if (file == INVALID_HANDLE_VALUE)
        return lw_win32_errno();
    int error = map_for_reading(view, file);
    if (view->base)
        view->file = HandleToLong(file); /* Only the low 32 bits of a handle count. */
    else
        CloseHandle(file);
    return error;
}

bool lw_os_view_read(const struct lw_os_view *view, uint64_t offset, void *to, size_t bytes)
{
    LW_KEEP_LAST_ERROR;
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD got;
    return ReadFile(LongToHandle(view->file), to, (DWORD)bytes, &got, &place) && got == bytes;
}

void lw_os_view_close(struct lw_os_view *view)
{
    if (view->base) {
        UnmapViewOfFile(view->base);
        CloseHandle(LongToHandle(view->file));
    }
    *view = (struct lw_os_view){0};
}

struct names {
    char (*list)[MAX_PATH];
    size_t count;
};

static bool add_name(struct names *names, const char *name)
{
    char *kept = LW_PUSH(names->list, names->count);
    if (kept)
        memcpy(kept, name, sizeof *names->list);
    return kept != NULL;
}

static int list_names(const char *folder, struct names *names)
{
    char pattern[LW_PATH_BYTES];
    if (snprintf(pattern, sizeof pattern, "%s\\*", folder) >= LW_PATH_BYTES)
        return ENAMETOOLONG;
    if (!lw_win32_is_folder(folder))
        return is_file(folder) ? ENOTDIR : lw_win32_errno();
    WIN32_FIND_DATAA entry;
    HANDLE search = FindFirstFileA(pattern, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND ? 0 : lw_win32_errno();
    bool has_room;
    do
        has_room = add_name(names, entry.cFileName);
    while (has_room && FindNextFileA(search, &entry));
    int error = !has_room ? ENOMEM : GetLastError() == ERROR_NO_MORE_FILES ? 0 : lw_win32_errno();
    FindClose(search);
    return error;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

int lw_os_folder_visit(const char *folder, bool (*visit)(const char *name, void *context),
                       void *context)
{
    LW_KEEP_LAST_ERROR;
    struct names names = {0};
    int error = list_names(folder, &names);
    if (!error && names.count) {
        qsort(names.list, names.count, sizeof *names.list, compare_names);
        for (size_t i = 0; i < names.count && visit(names.list[i], context); i++) {
        }
    }
    free(names.list);
    return error;
}

static bool is_separator(char character)
{
    return character == '\\' || character == '/';
}

/* Not GetFullPathName, since callers find `path` again at the end of the result. */
int lw_os_path_absolute(char *absolute, const char *path)
{
    LW_KEEP_LAST_ERROR;
    DWORD used = 0;
    if (!is_separator(path[0]) && !(path[0] && path[1] == ':')) {
        used = GetCurrentDirectoryA(LW_PATH_BYTES, absolute);
        if (used == 0 || used >= LW_PATH_BYTES)
            return used ? ENAMETOOLONG : lw_win32_errno();
    }
    int length = snprintf(absolute + used, LW_PATH_BYTES - used, "%s%s", used ? "\\" : "", path);
    return (size_t)length < LW_PATH_BYTES - used ? 0 : ENAMETOOLONG;
}

/* A step may fail unharmed: a drive, a server or a share is refused though it is there. */
int lw_os_folder_create(const char *folder)
{
    LW_KEEP_LAST_ERROR;
    char path[LW_PATH_BYTES];
    size_t length = strlen(folder);
    if (length == 0 || length >= sizeof path)
        return length ? ENAMETOOLONG : ENOENT;
    for (size_t end = 1; end < length; end++) {
        if (!is_separator(folder[end]))
            continue;
        memcpy(path, folder, end);
        path[end] = '\0';
        if (!CreateDirectoryA(path, NULL) && is_file(path))
            return ENOTDIR;
    }
    int error = CreateDirectoryA(folder, NULL) ? 0 : lw_win32_errno();
    return is_file(folder) ? ENOTDIR : lw_win32_is_folder(folder) ? 0 : error;
}

int lw_os_terminal_width(FILE *stream)
{
    LW_KEEP_LAST_ERROR;
    CONSOLE_SCREEN_BUFFER_INFO console;
    int file = _fileno(stream);
    if (file < 0 || !GetConsoleScreenBufferInfo((HANDLE)_get_osfhandle(file), &console))
        return 0;
    return console.srWindow.Right - console.srWindow.Left + 1;
}
