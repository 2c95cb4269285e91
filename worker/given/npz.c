#include "worker/given/npz.h"

#include "worker/status.h"
#include "worker/text.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The sizes of a zip archive's records, without their names and comments. */
enum {
    END_BYTES = 22,
    END64_BYTES = 56,
    LOCATOR_BYTES = 20,
    ENTRY_BYTES = 46,
    LOCAL_BYTES = 30,
    MOST_COMMENT_BYTES = 65535
};

enum {
    STORED = 0,
    DEFLATED = 8,
    ENCRYPTED = 1,
    ZIP64_EXTRA = 1,
    BEST_DEFLATE_RATIO = 1032
};

static bool damaged(const struct npz *npz)
{
    return STATUS_FAIL("'%s' is a damaged .npz file, or is cut short", npz->path);
}

static uint64_t number_at(const unsigned char *bytes, size_t size)
{
    uint64_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}

static bool read_at(const struct npz *npz, void *bytes, size_t size, uint64_t offset)
{
    return (offset <= INT64_MAX && pread(npz->file, bytes, size, (off_t)offset) == (ssize_t)size) ||
           damaged(npz);
}

static bool find_directory(const struct npz *npz, uint64_t file_bytes, uint64_t *offset,
                           uint64_t *count)
{
    unsigned char tail[LOCATOR_BYTES + END_BYTES + MOST_COMMENT_BYTES];
    size_t size = file_bytes < sizeof tail ? (size_t)file_bytes : sizeof tail;
    if (size < END_BYTES || !read_at(npz, tail, size, file_bytes - size))
        return damaged(npz);
    const unsigned char *end = tail + size - END_BYTES;
    for (; memcmp(end, "PK\5\6", 4) != 0; end--)
        if (end == tail)
            return damaged(npz);
    *count = number_at(end + 10, 2);
    *offset = number_at(end + 16, 4);
    if (end - tail < LOCATOR_BYTES || memcmp(end - LOCATOR_BYTES, "PK\6\7", 4) != 0)
        return true;
    unsigned char end64[END64_BYTES];
    if (!read_at(npz, end64, sizeof end64, number_at(end - LOCATOR_BYTES + 8, 8)) ||
        memcmp(end64, "PK\6\6", 4) != 0)
        return damaged(npz);
    *count = number_at(end64 + 32, 8);
    *offset = number_at(end64 + 48, 8);
    return true;
}

/* A number that does not fit in its entry is all ones there, and follows in an extra field. */
static void widen(struct npz_array *array, const unsigned char *extra, size_t size)
{
    uint64_t *numbers[] = {&array->bytes, &array->packed_bytes, &array->offset};
    size_t at = 0;
    while (at + 4 <= size && number_at(extra + at, 2) != ZIP64_EXTRA)
        at += 4 + (size_t)number_at(extra + at + 2, 2);
    at += 4;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers && at + 8 <= size; i++) {
        if (*numbers[i] == UINT32_MAX) {
            *numbers[i] = number_at(extra + at, 8);
            at += 8;
        }
    }
}

/* Lists the entry if it is an array, and moves *offset to the next. */
static bool read_entry(struct npz *npz, uint64_t *offset)
{
    unsigned char entry[ENTRY_BYTES], rest[2 * UINT16_MAX];
    if (!read_at(npz, entry, sizeof entry, *offset) || memcmp(entry, "PK\1\2", 4) != 0)
        return damaged(npz);
    size_t name_bytes = (size_t)number_at(entry + 28, 2);
    size_t extra_bytes = (size_t)number_at(entry + 30, 2);
    if (!read_at(npz, rest, name_bytes + extra_bytes, *offset + ENTRY_BYTES))
        return false;
    *offset += ENTRY_BYTES + name_bytes + extra_bytes + number_at(entry + 32, 2);
    if (name_bytes < 4 || memcmp(rest + name_bytes - 4, ".npy", 4) != 0)
        return true;
    struct npz_array *array = LW_PUSH(npz->arrays, npz->count);
    if (!array)
        return STATUS_FAIL("out of memory");
    *array = (struct npz_array){.name = strndup((const char *)rest, name_bytes - 4),
                                .flags = (unsigned)number_at(entry + 8, 2),
                                .method = (unsigned)number_at(entry + 10, 2),
                                .crc = (uint32_t)number_at(entry + 16, 4),
                                .packed_bytes = number_at(entry + 20, 4),
                                .bytes = number_at(entry + 24, 4),
                                .offset = number_at(entry + 42, 4)};
    widen(array, rest + name_bytes, extra_bytes);
    return array->name || STATUS_FAIL("out of memory");
}

/* Arrays that share their bytes, or claim more than those can hold, would make a small file huge.
 */
static bool check_arrays(const struct npz *npz, uint64_t file_bytes)
{
    double bytes = 0;
    for (size_t i = 0; i < npz->count; i++) {
        const struct npz_array *array = &npz->arrays[i];
        if (array->flags & ENCRYPTED || (array->method != STORED && array->method != DEFLATED))
            return STATUS_FAIL("'%s' is encrypted or compressed in a way that NumPy does not use: "
                               "write it with numpy.savez",
                               npz->path);
        if (array->packed_bytes > file_bytes ||
            array->bytes / (array->method == STORED ? 1 : BEST_DEFLATE_RATIO) > array->packed_bytes)
            return damaged(npz);
        file_bytes -= array->packed_bytes;
        bytes += (double)array->bytes;
    }
    if (!npz->count)
        return STATUS_FAIL("'%s' is an archive without .npy arrays: write one with numpy.savez",
                           npz->path);
    return tensor_check_memory(bytes, npz->path);
}

bool npz_open(struct npz *npz, int file, const char *path)
{
    *npz = (struct npz){.path = path, .file = file};
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return STATUS_FAIL("'%s' is an archive, which cannot be read from a pipe", path);
    uint64_t offset = 0, count = 0;
    if (!find_directory(npz, (uint64_t)status.st_size, &offset, &count))
        return false;
    if (count > TENSOR_LIST_LIMIT)
        return STATUS_FAIL("'%s' holds more than %d arrays", path, TENSOR_LIST_LIMIT);
    for (uint64_t i = 0; i < count; i++)
        if (!read_entry(npz, &offset))
            return false;
    return check_arrays(npz, (uint64_t)status.st_size);
}

void npz_free(struct npz *npz)
{
    for (size_t i = 0; i < npz->count; i++)
        free(npz->arrays[i].name);
    free(npz->arrays);
}

#ifdef LW_HAVE_ZLIB
#include <zlib.h>

enum {
    BUFFER_BYTES = 1 << 16
};

/* An array's bytes, as a stream. */
struct member {
    const struct npz *npz;
    struct npz_array left; /* What is still to be read. */
    uLong crc;
    z_stream inflater;
    unsigned char packed[BUFFER_BYTES];
};

static bool take_packed(struct member *member, void *bytes, size_t size)
{
    if (!read_at(member->npz, bytes, size, member->left.offset))
        return false;
    member->left.offset += size;
    member->left.packed_bytes -= size;
    return true;
}

static bool take_inflated(struct member *member, void *bytes, size_t size)
{
    z_stream *inflater = &member->inflater;
    inflater->next_out = bytes;
    inflater->avail_out = (uInt)size;
    for (int status = Z_OK; inflater->avail_out; status = inflate(inflater, Z_NO_FLUSH)) {
        if (status != Z_OK)
            return damaged(member->npz);
        if (inflater->avail_in)
            continue;
        uint64_t left = member->left.packed_bytes;
        inflater->next_in = member->packed;
        inflater->avail_in = left < BUFFER_BYTES ? (uInt)left : BUFFER_BYTES;
        if (!take_packed(member, member->packed, inflater->avail_in))
            return false;
    }
    return true;
}

static ssize_t read_member(void *cookie, char *bytes, size_t size)
{
    struct member *member = cookie;
    size = size < BUFFER_BYTES ? size : BUFFER_BYTES;
    size = size < member->left.bytes ? size : (size_t)member->left.bytes;
    if (!(member->left.method == STORED ? take_packed : take_inflated)(member, bytes, size))
        return -1;
    member->crc = crc32(member->crc, (const Bytef *)bytes, (uInt)size);
    member->left.bytes -= size;
    bool is_sound = member->left.bytes || member->crc == member->left.crc || damaged(member->npz);
    return is_sound ? (ssize_t)size : -1;
}

bool npz_read(const struct npz *npz, const struct npz_array *array,
              bool (*load)(void *context, const struct npy *npy), void *context)
{
    unsigned char local[LOCAL_BYTES];
    if (!read_at(npz, local, sizeof local, array->offset) || memcmp(local, "PK\3\4", 4) != 0)
        return damaged(npz);
    struct member member = {.npz = npz, .left = *array};
    member.left.offset += LOCAL_BYTES + number_at(local + 26, 2) + number_at(local + 28, 2);
    if (inflateInit2(&member.inflater, -MAX_WBITS) != Z_OK)
        return STATUS_FAIL("out of memory");
    struct text path = {0};
    text_add(&path, "%s:%s", npz->path, array->name);
    FILE *stream = fopencookie(&member, "r", (cookie_io_functions_t){.read = read_member});
    struct npy npy;
    bool ok = (stream || STATUS_FAIL("out of memory")) &&
              npy_open(&npy, stream, path.bytes, array->bytes) && load(context, &npy) &&
              ((getc(stream) == EOF && !ferror(stream)) || damaged(npz));
    if (stream)
        fclose(stream);
    inflateEnd(&member.inflater);
    return ok;
}
#else
bool npz_read(const struct npz *npz, const struct npz_array *array,
              bool (*load)(void *context, const struct npy *npy), void *context)
{
    (void)array, (void)load, (void)context;
    return STATUS_FAIL("cannot read '%s': this Lapwing was built without zlib", npz->path);
}
#endif
