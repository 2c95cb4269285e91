/* A view of a file cannot grow here. So each growth gives up the front of a reservation, and maps
 * one more view in its place. */
#include "base/hash.h"
#include "os/os.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <string.h>

enum {
    SMALLEST_RESERVATION = 1 << 20,
    PAGE_BYTES = 4096,
    PLACES_TRIED = 8
};

/* Another thread could take the addresses while they are free, and the recording would then be
 * full. The system allocates from the two ends of 128 TiB, so a place in the middle is quiet. */
static void *reserve_far_away(size_t bytes)
{
    const uint64_t first_place = 1ULL << 45, place_bytes = 1ULL << 35, places = 1024;
    uint64_t draw = (uint64_t)lw_os_wall_ns();
    void *base = NULL;
    for (int i = 0; i < PLACES_TRIED && !base; i++) {
        draw = lw_hash_mix(draw);
        void *place = (void *)(uintptr_t)(first_place + draw % places * place_bytes);
        base = VirtualAlloc(place, bytes, MEM_RESERVE, PAGE_NOACCESS);
    }
    return base;
}

static int reserve(struct lw_os_mapping *mapping, size_t limit)
{
    mapping->base = mapping->path[0] ? reserve_far_away(limit) : NULL;
    while (!mapping->base &&
           !(mapping->base = VirtualAlloc(NULL, limit, MEM_RESERVE, PAGE_NOACCESS))) {
        if (limit <= SMALLEST_RESERVATION)
            return ENOMEM;
        limit /= 2;
    }
    mapping->limit = limit;
    return 0;
}

/* Gives the process's user every right, and inherits nobody else's from the folder. */
struct private_access {
    SECURITY_DESCRIPTOR descriptor;
    DWORD list[(sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) / sizeof(DWORD)];
};

static bool describe_private_access(struct private_access *access)
{
    struct {
        TOKEN_USER token;
        BYTE id[SECURITY_MAX_SID_SIZE];
    } user;
    HANDLE token;
    DWORD bytes;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    bool has_user = GetTokenInformation(token, TokenUser, &user, sizeof user, &bytes);
    CloseHandle(token);
    ACL *list = (ACL *)access->list;
    return has_user && InitializeAcl(list, sizeof access->list, ACL_REVISION) &&
           AddAccessAllowedAce(list, ACL_REVISION, FILE_ALL_ACCESS, user.token.User.Sid) &&
           InitializeSecurityDescriptor(&access->descriptor, SECURITY_DESCRIPTOR_REVISION) &&
           SetSecurityDescriptorDacl(&access->descriptor, TRUE, list, FALSE) &&
           SetSecurityDescriptorControl(&access->descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
}

/* The handle stays open for writing, which tells a reader that this process is alive. */
static int create_file(struct lw_os_mapping *mapping)
{
    struct private_access access;
    if (!describe_private_access(&access))
        return lw_win32_errno();
    SECURITY_ATTRIBUTES security = {sizeof security, &access.descriptor, FALSE};
    HANDLE file = CreateFileA(mapping->path, GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_DELETE, &security, CREATE_NEW,
                              FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return lw_win32_errno();
    mapping->handle = file;
    return 0;
}

static void close_file(struct lw_os_mapping *mapping, bool remove_file)
{
    CloseHandle(mapping->handle);
    if (remove_file)
        DeleteFileA(mapping->path);
}

static int set_path(char *path, const char *folder, const char *name)
{
    int error = lw_os_path_absolute(path, folder);
    if (error)
        return error;
    size_t used = strlen(path);
    int length = snprintf(path + used, LW_PATH_BYTES - used, "\\%s", name);
    return (size_t)length < LW_PATH_BYTES - used ? 0 : ENAMETOOLONG;
}

int lw_os_mapping_create(struct lw_os_mapping *mapping, const char *folder, const char *name,
                         size_t limit)
{
    LW_KEEP_LAST_ERROR;
    mapping->base = NULL;
    mapping->size = 0;
    mapping->path[0] = '\0';
    if (!folder)
        return reserve(mapping, limit);
    int error = set_path(mapping->path, folder, name);
    if (!error)
        error = create_file(mapping);
    if (error == ENOENT && !(error = lw_os_folder_create(folder)))
        error = create_file(mapping);
    if (!error && (error = reserve(mapping, limit)))
        close_file(mapping, true);
    return error;
}

/* Without written blocks, a full disk could be an exception in the host. */
static int extend_file(const struct lw_os_mapping *mapping, size_t size)
{
    static char zeros[16 * PAGE_BYTES];
    for (uint64_t at = mapping->size; at < size; at += sizeof zeros) {
        OVERLAPPED place = {.Offset = (DWORD)at, .OffsetHigh = (DWORD)(at >> 32)};
        DWORD wanted = (DWORD)(size - at < sizeof zeros ? size - at : sizeof zeros), written;
        if (!WriteFile(mapping->handle, zeros, wanted, &written, &place))
            return lw_win32_errno();
        if (written != wanted)
            return ENOSPC;
    }
    return 0;
}

/* `reserved` shrinks to what is still ours if the rest is lost. */
static int add_view(struct lw_os_mapping *mapping, size_t size)
{
    HANDLE section = CreateFileMappingW(mapping->handle, NULL, PAGE_READWRITE, 0, 0, NULL);
    if (!section)
        return lw_win32_errno();
    uint64_t from = mapping->size;
    VirtualFree(mapping->base + from, 0, MEM_RELEASE);
    int error = MapViewOfFileEx(section, FILE_MAP_WRITE, (DWORD)(from >> 32), (DWORD)from,
                                size - from, mapping->base + from)
                    ? 0
                    : ENOMEM;
    size_t mapped = error ? from : size;
    if (!VirtualAlloc(mapping->base + mapped, mapping->limit - mapped, MEM_RESERVE, PAGE_NOACCESS))
        mapping->limit = mapped;
    CloseHandle(section);
    return error;
}

static void make_resident(char *pages, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += PAGE_BYTES)
        *(volatile char *)(pages + at) = 0;
}

/* `size` must be a multiple of 64 KiB, since a view can begin nowhere else. */
int lw_os_mapping_grow(struct lw_os_mapping *mapping, size_t size)
{
    LW_KEEP_LAST_ERROR;
    char *added = mapping->base + mapping->size;
    int error = 0;
    if (size > mapping->limit)
        error = ENOMEM;
    else if (!mapping->path[0])
        error = VirtualAlloc(added, size - mapping->size, MEM_COMMIT, PAGE_READWRITE) ? 0 : ENOMEM;
    else if (!(error = extend_file(mapping, size)))
        error = add_view(mapping, size);
    if (error)
        return error;
    make_resident(added, size - mapping->size);
    mapping->size = size;
    return 0;
}

static void unmap_views(const struct lw_os_mapping *mapping)
{
    MEMORY_BASIC_INFORMATION view;
    for (size_t at = 0; at < mapping->size && VirtualQuery(mapping->base + at, &view, sizeof view);
         at += view.RegionSize)
        UnmapViewOfFile(mapping->base + at);
    if (mapping->limit > mapping->size)
        VirtualFree(mapping->base + mapping->size, 0, MEM_RELEASE);
}

int lw_os_mapping_take_over(struct lw_os_mapping *mapping, const char *folder, const char *name,
                            size_t limit, bool (*accepts)(const void *head, size_t file_bytes))
{
    (void)mapping, (void)folder, (void)name, (void)limit, (void)accepts; /* Nothing forks here. */
    return ENOSYS;
}

void lw_os_mapping_hold_file(struct lw_os_mapping *mapping)
{
    (void)mapping; /* Its handle is always open. */
}

bool lw_os_mapping_has_gone(const struct lw_os_mapping *mapping)
{
    LW_KEEP_LAST_ERROR;
    return mapping->path[0] && GetFileAttributesA(mapping->path) == INVALID_FILE_ATTRIBUTES &&
           lw_win32_errno() == ENOENT;
}

void lw_os_mapping_link(const struct lw_os_mapping *mapping, const char *folder)
{
    (void)mapping, (void)folder; /* No launcher runs here. */
}

void lw_os_mapping_close(struct lw_os_mapping *mapping, bool with_file)
{
    LW_KEEP_LAST_ERROR;
    if (!mapping->base)
        return;
    if (mapping->path[0]) {
        unmap_views(mapping);
        close_file(mapping, with_file);
    } else {
        VirtualFree(mapping->base, 0, MEM_RELEASE);
    }
    mapping->base = NULL;
}

bool lw_os_is_network_path(const char *path)
{
    LW_KEEP_LAST_ERROR;
    char volume[MAX_PATH];
    return GetVolumePathNameA(path, volume, sizeof volume) && GetDriveTypeA(volume) == DRIVE_REMOTE;
}

void *lw_os_pages_allocate(size_t bytes)
{
    LW_KEEP_LAST_ERROR;
    void *pages = VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (pages)
        make_resident(pages, bytes);
    return pages;
}

void lw_os_pages_free(void *pages, size_t bytes)
{
    (void)bytes;
    VirtualFree(pages, 0, MEM_RELEASE);
}
