/* A folder of recordings, through one of the commands that read it.
 *
 * A file is mostly zeros, and a byte inserted in it would spoil every ref. So an input lists only
 * the words that are set, and the mutator changes fields where they are. packed.py makes inputs. */
#include "harness.h"

#include "format/layout.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FOLDER "recording"
#define REPORT "report " FOLDER

enum {
    MOST_FILES = 16,
    MOST_BYTES = 2 << 20
};

/* An input is this, and then its words. */
struct plan {
    uint32_t command, live_files;
    uint32_t bytes[MOST_FILES]; /* 0 for no file. */
};

struct word {
    uint32_t file;
    lw_ref ref;
    uint64_t value;
};

static const char *const commands[] = {
    REPORT,
    REPORT " --format json",
    REPORT " --format markdown",
    REPORT " --format html",
    REPORT " --format folded",
    REPORT " --format pprof",
    REPORT " --format gbench",
    REPORT " --format prometheus",
    REPORT " --format chrome",
    REPORT " --format perfetto",
    REPORT " --format chrome --from 1ms --to 20ms",
    REPORT " --rank 1",
    REPORT " --view tree --sort self --depth 3 --min-share 1%",
    REPORT " --view flat --sort count",
    REPORT " --view sums",
    REPORT " --view sums --format folded",
    REPORT " --group a=*a* --group b=pass*",
    REPORT " --group a=*a* --group b=* --sort count --format json",
    REPORT " --per-thread",
    REPORT " --per-thread --format json",
    REPORT " --view barriers --worst all",
    REPORT " --view benchmarks",
    REPORT " --view ranks",
    REPORT " --view processes",
    REPORT " --view functions",
    REPORT " --view tree",
    REPORT " --format folded --depth 1 --min-share 50%",
    REPORT " --format csv --view functions",
    REPORT " --format csv",
    REPORT " --format csv --view flat",
    REPORT " --format csv --view sums",
    REPORT " --format csv --group a=*a* --group b=* --sort self",
    REPORT " --format csv --per-thread",
    REPORT " --format csv --view phases",
    REPORT " --format csv --view counters",
    REPORT " --format csv --view benchmarks",
    REPORT " --format csv --view barriers",
    REPORT " --format csv --view ranks",
    REPORT " --format csv --view processes",
    REPORT " --format csv --view summary",
    "top " FOLDER " --once --interval 10ms",
    "compare " FOLDER " " FOLDER,
    "compare " FOLDER " --fail-above 3% --format json",
};

/* The files are on the heap, since ASan does not guard the end of a mapping. */
static struct plan plan;
static char *files[MOST_FILES];

int __wrap_lw_os_folder_visit(const char *folder, bool (*visit)(const char *, void *),
                              void *context);
int __wrap_lw_os_view_open(struct lw_os_view *view, const char *path);
bool __wrap_lw_os_view_read(const struct lw_os_view *view, uint64_t offset, void *to, size_t bytes);
void __wrap_lw_os_view_close(struct lw_os_view *view);

int __wrap_lw_os_folder_visit(const char *folder, bool (*visit)(const char *, void *),
                              void *context)
{
    (void)folder;
    char name[] = "a" LW_FILE_SUFFIX;
    for (size_t i = 0; i < MOST_FILES && (!files[i] || visit(name, context)); i++)
        name[0]++;
    return 0;
}

int __wrap_lw_os_view_open(struct lw_os_view *view, const char *path)
{
    *view = (struct lw_os_view){0};
    if (strcmp(path, FOLDER) == 0)
        return EISDIR;
    int i = path[strlen(FOLDER "/")] - 'a';
    *view = (struct lw_os_view){
        .base = files[i], .size = plan.bytes[i], .in_use = plan.live_files >> i & 1};
    return 0;
}

bool __wrap_lw_os_view_read(const struct lw_os_view *view, uint64_t offset, void *to, size_t bytes)
{
    bool is_there = offset <= view->size && bytes <= view->size - offset;
    if (is_there)
        memcpy(to, view->base + offset, bytes);
    return is_there;
}

void __wrap_lw_os_view_close(struct lw_os_view *view)
{
    *view = (struct lw_os_view){0};
}

static void unpack(const struct word *words, size_t count)
{
    for (size_t i = 0; i < MOST_FILES; i++) {
        plan.bytes[i] %= MOST_BYTES;
        files[i] = plan.bytes[i] ? calloc(plan.bytes[i], 1) : NULL;
    }
    for (const struct word *word = words; word < words + count; word++) {
        size_t offset = (size_t)word->ref * LW_REF_UNIT;
        if (word->file < MOST_FILES && offset + LW_REF_UNIT <= plan.bytes[word->file])
            memcpy(files[word->file] + offset, &word->value, LW_REF_UNIT);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < sizeof plan)
        return 0;
    memcpy(&plan, data, sizeof plan);
    unpack((const void *)(data + sizeof plan), (size - sizeof plan) / sizeof(struct word));
    mkdir(FOLDER, 0700); /* compare asks what it is. */
    const char *line = commands[plan.command % LENGTH(commands)];
    run_command(*line == 'r' ? &cli_report : *line == 't' ? &cli_top : &cli_compare, line);
    for (size_t i = 0; i < MOST_FILES; i++)
        free(files[i]);
    return 0;
}

/* Each stretch of words is as likely as any other, or long arrays would take nearly every change.
 */
static size_t choose_word(const struct word *words, size_t count)
{
    size_t first = 0, last, stretches = 1;
    for (size_t i = 1; i < count; i++)
        if (words[i].ref - words[i - 1].ref > 2 && choose_below(++stretches) == 0)
            first = i;
    for (last = first; last + 1 < count && words[last + 1].ref - words[last].ref <= 2;)
        last++;
    size_t length = last - first + 1;
    return first + choose_below(length > 32 && choose_below(2) ? 32 : length);
}

/* `other` is elsewhere in the input. Its place and its value are often refs that close a cycle. */
static uint64_t choose_value(uint64_t old, unsigned bits, const struct word *other)
{
    const uint64_t top = 1ULL << (bits - 1);
    const uint64_t reals[] = {0x7ff0ULL << 48, 0xfff0ULL << 48, 0x7ff8ULL << 48,
                              0x7fefULL << 48, 0xffefULL << 48, 0xbff0ULL << 48};
    const uint64_t values[] = {0,
                               choose_below(20),
                               UINT64_MAX,
                               top,
                               top - 1,
                               old + choose_below(5) - 2,
                               old ^ 1ULL << choose_below(bits),
                               1ULL << choose_below(bits),
                               reals[choose_below(LENGTH(reals))] >> (64 - bits),
                               other->ref - choose_below(3),
                               other->value,
                               other->value >> 32};
    return values[choose_below(LENGTH(values))];
}

static void change_field(struct word *word, const struct word *other)
{
    static const unsigned widths[] = {8, 16, 32, 32, 32, 64, 64, 64, 64};
    if (choose_below(6) == 0) {
        LLVMFuzzerMutate((uint8_t *)&word->value, sizeof word->value, sizeof word->value);
        return;
    }
    unsigned bits = widths[choose_below(LENGTH(widths))];
    unsigned shift = bits * (unsigned)choose_below(64 / bits);
    uint64_t mask = UINT64_MAX >> (64 - bits) << shift;
    uint64_t value = choose_value((word->value & mask) >> shift, bits, other);
    word->value = (word->value & ~mask) | (value << shift & mask);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (size < sizeof plan + sizeof(struct word))
        return size;
    struct plan *changed = (void *)data;
    struct word *words = (void *)(changed + 1);
    size_t count = (size - sizeof plan) / sizeof *words;
    seed_choices(seed);
    if (choose_below(2))
        changed->command = (uint32_t)choose_below(LENGTH(commands));
    for (size_t left = 1 + choose_below(choose_below(2) ? 3 : 40); left > 0; left--) {
        struct word *word = &words[choose_word(words, count)];
        size_t kind = choose_below(400);
        if (kind == 0) {
            changed->bytes[word->file % MOST_FILES] =
                word->ref * LW_REF_UNIT + (uint32_t)choose_below(32);
        } else if (kind == 1) {
            changed->live_files ^= 1U << word->file % MOST_FILES;
        } else if (kind < 120 &&
                   size + sizeof *word <= max_size) { /* Perhaps a field that was 0. */
            memmove(word + 1, word, (size_t)(words + count++ - word) * sizeof *word);
            size += sizeof *word;
            word[1].ref += 1 + (lw_ref)choose_below(choose_below(2) ? 2 : 24);
            word[1].value = 0;
            change_field(word + 1, word);
        } else {
            change_field(word, &words[choose_word(words, count)]);
        }
    }
    return size;
}
