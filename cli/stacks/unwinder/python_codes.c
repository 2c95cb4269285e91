#include "cli/stacks/unwinder/python_codes.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/python_lines.h"

#include "base/hash.h"

#include <string.h>

struct described_code {
    char *name, *file;
    uint8_t *table;
    uint32_t table_bytes, first_line;
};

void python_codes_add(struct python_codes *codes, const struct code_message *message)
{
    const struct python_code *code = &message->code;
    if ((uint64_t)code->name_bytes + code->file_bytes + code->table_bytes >
            message->head.bytes - sizeof *message ||
        memory_place(&codes->by_id, message->code_id, codes->count) < codes->count)
        return;
    const char *name = (const char *)(code + 1), *file = name + code->name_bytes;
    *MEMORY_PUSH(codes->list, codes->count) = (struct described_code){
        memory_need(strndup(name, code->name_bytes)), memory_need(strndup(file, code->file_bytes)),
        memcpy(memory_zeroed(code->table_bytes, 1), file + code->file_bytes, code->table_bytes),
        code->table_bytes, code->first_line};
}

uint32_t python_codes_site(struct python_codes *codes, struct stack_log *log,
                           const struct python_frame *frame)
{
    uint32_t at = lw_index_get(&codes->by_id, frame->code_id);
    if (at == UINT32_MAX)
        return 0;
    uint64_t key = (uint64_t)at << 32 | frame->offset;
    uint32_t site = lw_index_get(&codes->sites, key);
    if (site != UINT32_MAX)
        return site;
    const struct described_code *code = &codes->list[at];
    uint32_t line =
        python_line(codes->minor, code->table, code->table_bytes, code->first_line, frame->offset);
    site = stack_log_site(log, &(struct logged_site){.function = code->name,
                                                     .file = code->file,
                                                     .line = line,
                                                     .kind = LW_FUNCTION_PYTHON});
    return memory_place(&codes->sites, key, site);
}

void python_codes_free(struct python_codes *codes)
{
    for (size_t i = 0; i < codes->count; i++) {
        free(codes->list[i].name);
        free(codes->list[i].file);
        free(codes->list[i].table);
    }
    free(codes->list);
    lw_index_free(&codes->by_id);
    lw_index_free(&codes->sites);
}
