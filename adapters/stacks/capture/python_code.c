/* Copies the names and the table of lines out of a code object. */
#include "adapters/stacks/capture/python_reader.h"

enum {
    MOST_NAME_BYTES = 1024,
    MOST_FILE_BYTES = 2048,
    LONGEST_CHARACTER = 4,
    REPLACEMENT_CHARACTER = 0xfffd
};

static uint32_t put_utf8(uint8_t *to, uint32_t character)
{
    if (character == 0 || character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
        character = REPLACEMENT_CHARACTER;
    if (character < 0x80) {
        *to = (uint8_t)character;
        return 1;
    }
    uint32_t bytes = character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (uint32_t i = bytes - 1; i > 0; i--, character >>= 6)
        to[i] = (uint8_t)(0x80 | (character & 0x3f));
    *to = (uint8_t)(0xf00 >> bytes | character);
    return bytes;
}

/* The address of the characters of the loaded str. */
static uint64_t find_characters(const struct python_reader *reader, uint64_t text)
{
    uint8_t state = reader->loaded[PYTHON_TEXT_STATE];
    if (!(state & PYTHON_TEXT_IS_COMPACT))
        return target_word(reader->memory, text + reader->layout->text.compact_data);
    return text + (state & PYTHON_TEXT_IS_ASCII ? reader->layout->text.ascii_data
                                                : reader->layout->text.compact_data);
}

/* Writes as many whole characters as fit. */
static bool read_text(struct python_reader *reader, uint64_t text, uint8_t *to, uint32_t room,
                      uint32_t *bytes)
{
    if (!python_load(reader, text, PYTHON_TEXT_STATE + 1))
        return false;
    uint64_t left = python_word(reader, PYTHON_OBJECT_LENGTH), from = find_characters(reader, text);
    size_t width = reader->loaded[PYTHON_TEXT_STATE] >> PYTHON_TEXT_WIDTH_SHIFT & 7;
    if (width != 1 && width != 2 && width != 4)
        return false;
    for (*bytes = 0; left; from += sizeof reader->loaded) {
        size_t count = left < sizeof reader->loaded / width ? left : sizeof reader->loaded / width;
        if (!python_load(reader, from, count * width))
            return false;
        for (const uint8_t *at = reader->loaded; count; count--, left--, at += width) {
            if (room - *bytes < LONGEST_CHARACTER)
                return true;
            uint32_t character = 0;
            for (size_t i = 0; i < width; i++)
                character |= (uint32_t)at[i] << 8 * i;
            *bytes += put_utf8(to + *bytes, character);
        }
    }
    return true;
}

bool python_read_code(struct target_memory *memory, const struct python_runtime *runtime,
                      uint64_t address, struct python_code *code, size_t room)
{
    struct python_reader reader;
    if (!python_start(&reader, memory, runtime) || !python_load_code(&reader, address))
        return false;
    uint64_t name = python_word(&reader, reader.layout->code.name);
    uint64_t file = python_word(&reader, reader.layout->code.file);
    uint64_t table = python_word(&reader, reader.layout->code.table);
    code->first_line = python_int(&reader, reader.layout->code.first_line);
    uint8_t *to = (uint8_t *)(code + 1);
    if (!read_text(&reader, name, to, MOST_NAME_BYTES, &code->name_bytes) ||
        !read_text(&reader, file, to + code->name_bytes, MOST_FILE_BYTES, &code->file_bytes) ||
        !python_load(&reader, table, PYTHON_BYTES_DATA))
        return false;
    size_t used = code->name_bytes + code->file_bytes;
    uint64_t length = python_word(&reader, PYTHON_OBJECT_LENGTH);
    code->table_bytes = (uint32_t)(length < room - used ? length : room - used);
    return !code->table_bytes ||
           memory->read(memory, table + PYTHON_BYTES_DATA, to + used, code->table_bytes);
}
