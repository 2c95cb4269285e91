#include "cli/stacks/unwinder/python_lines.h"

#include <stdbool.h>

/* The kinds of entry from 3.11 that say something of the line. The lower ones stay on it. */
enum {
    SAME_LINE = 10, /* The next two go one and two lines on. */
    NO_COLUMNS = 13,
    LONG_FORM = 14,
    NO_LOCATION = 15
};

enum {
    STARTS_ENTRY = 0x80,
    CONTINUES_NUMBER = 0x40,
    NO_LINE_IN_3_10 = 0x80,
    CODE_UNIT = 2
};

struct entry {
    uint32_t code_bytes;
    uint32_t line_change; /* It wraps to go back. */
    bool has_line;
};

struct cursor {
    const uint8_t *table;
    size_t at, bytes;
};

/* 3.10: a length and a signed change of line. */
static bool next_pair(struct cursor *cursor, struct entry *entry)
{
    if (cursor->bytes - cursor->at < 2)
        return false;
    entry->code_bytes = cursor->table[cursor->at++];
    uint32_t change = cursor->table[cursor->at++];
    entry->has_line = change != NO_LINE_IN_3_10 && entry->code_bytes > 0;
    entry->line_change = change == NO_LINE_IN_3_10 ? 0 : change - (change & 0x80) * 2;
    return true;
}

/* Six bits to a byte, lowest first. The lowest of all is the sign. */
static bool read_signed(struct cursor *cursor, uint32_t *number)
{
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32 && cursor->at < cursor->bytes; shift += 6) {
        uint32_t byte = cursor->table[cursor->at++];
        if (byte & STARTS_ENTRY)
            return false;
        value |= (byte & (CONTINUES_NUMBER - 1)) << shift;
        if (!(byte & CONTINUES_NUMBER)) {
            *number = value & 1 ? 0 - (value >> 1) : value >> 1;
            return true;
        }
    }
    return false;
}

/* From 3.11: a byte with a kind and a length, and then the kind's own bytes. */
static bool next_location(struct cursor *cursor, struct entry *entry)
{
    if (cursor->at == cursor->bytes || !(cursor->table[cursor->at] & STARTS_ENTRY))
        return false;
    uint32_t first = cursor->table[cursor->at++], kind = first >> 3 & 15;
    *entry = (struct entry){((first & 7) + 1) * CODE_UNIT, 0, kind != NO_LOCATION};
    if (kind > SAME_LINE && kind < NO_COLUMNS)
        entry->line_change = kind - SAME_LINE;
    else if ((kind == NO_COLUMNS || kind == LONG_FORM) && !read_signed(cursor, &entry->line_change))
        return false;
    while (cursor->at < cursor->bytes && !(cursor->table[cursor->at] & STARTS_ENTRY))
        cursor->at++;
    return true;
}

uint32_t python_line(uint32_t minor, const uint8_t *table, size_t table_bytes, uint32_t first_line,
                     uint32_t offset)
{
    struct cursor cursor = {table, 0, table_bytes};
    struct entry entry;
    uint32_t line = first_line, found = first_line;
    for (uint64_t start = 0;
         start <= offset && (minor == 10 ? next_pair : next_location)(&cursor, &entry);
         start += entry.code_bytes) {
        line += entry.line_change;
        /* A module's first instruction is on line 0. */
        if (entry.has_line && line > 0 && line <= INT32_MAX)
            found = line;
    }
    return found;
}
