#include "cli/writer/file.h"

#include "cli/memory.h"
#include "cli/writer/temporary_files.h"

#include "base/hash.h"
#include "format/name.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define LARGEST_FILE ((uint64_t)UINT32_MAX * LW_REF_UNIT)

enum {
    LABEL_ALIGNMENT = (LW_EVENT_FLAGS + 1) * LW_REF_UNIT
};

static void check(struct writer_file *file, bool has_succeeded)
{
    if (!has_succeeded && !file->error)
        file->error = errno;
}

void file_create(struct writer_file *file, const char *folder)
{
    char *path = memory_format("%s/.%" PRIu64 "-%016" PRIx64 LW_FILE_SUFFIX, folder,
                               (uint64_t)file->header.pid, file->header.file_id);
    temporary_files_add(path, false);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    check(file, descriptor >= 0);
    if (descriptor >= 0)
        file->stream = memory_need(fdopen(descriptor, "wb"));
    free(path);
    file_append(file, &(struct lw_header){0}, sizeof file->header);
}

static void overwrite(struct writer_file *file, lw_ref place, const void *bytes, size_t count)
{
    check(file, file->error || (fflush(file->stream) == 0 &&
                                pwrite(fileno(file->stream), bytes, count,
                                       (off_t)place * LW_REF_UNIT) == (ssize_t)count));
}

/* Each record is written with a link to what follows it, so only the last of a row is mended. */
static void link_newest_record(struct writer_file *file, lw_ref next)
{
    if (file->newest_record)
        overwrite(file, file->newest_record, &next, sizeof next);
    else
        file->header.records = next;
}

int file_close(struct writer_file *file)
{
    link_newest_record(file, 0);
    file_align(file, LW_REF_UNIT);
    overwrite(file, 0, &file->header, sizeof file->header);
    check(file, !file->stream || fclose(file->stream) == 0);
    return file->error;
}

void file_append(struct writer_file *file, const void *bytes, size_t count)
{
    file->header.size += count;
    if (file->header.size > LARGEST_FILE && !file->error)
        file->error = EFBIG;
    check(file, file->error || !count || fwrite(bytes, count, 1, file->stream) == 1);
}

lw_ref file_align(struct writer_file *file, size_t alignment)
{
    static const char zeros[LABEL_ALIGNMENT];
    file_append(file, zeros, -file->header.size % alignment);
    return (lw_ref)(file->header.size / LW_REF_UNIT);
}

void file_add_record(struct writer_file *file, enum lw_record_type type, const void *head,
                     size_t head_bytes, const char *text)
{
    size_t text_bytes = text ? strlen(text) + 1 : 0;
    lw_ref place = file_align(file, LW_REF_UNIT);
    if (place != file->after_newest_record)
        link_newest_record(file, place);
    struct lw_record record = {.type = type, .bytes = head_bytes + text_bytes};
    record.next = place + (lw_ref)((sizeof record + record.bytes + LW_REF_UNIT - 1) / LW_REF_UNIT);
    file->newest_record = place;
    file->after_newest_record = record.next;
    file_append(file, &record, sizeof record);
    file_append(file, head, head_bytes);
    file_append(file, text, text_bytes);
}

/* Events lead to it, so it need not be on the list of records. */
lw_ref file_add_label(struct writer_file *file, const char *name, enum lw_node_kind kind,
                      uint32_t depth)
{
    static const char no_set[2];
    size_t length = lw_name_kept_length(name);
    struct lw_label_record label = {.key = lw_key(lw_hash_text(name), kind),
                                    .kind = (uint8_t)kind,
                                    .name_cut = name[length] != '\0',
                                    .depth = depth};
    struct lw_record record = {0, LW_RECORD_LABEL, sizeof label + length + sizeof no_set};
    lw_ref place = file_align(file, LABEL_ALIGNMENT);
    file_append(file, &record, sizeof record);
    file_append(file, &label, sizeof label);
    file_append(file, name, length);
    file_append(file, no_set, sizeof no_set);
    return place;
}
