#include "render/sections/kernel_names.h"

#include "text/ascii.h"

#include <stdlib.h>

enum {
    MOST_WORDS = 3,      /* Of a template. */
    LONGEST_VAGUE = 7,   /* A function such as `kernel` keeps its namespace. */
    MOST_TAGS = 3,       /* Words that part a name from its look-alikes. */
    LONGEST_TAG = 24,    /* In bytes. */
    FIGURES_WIDTH = 48,  /* What a table's other columns take, and a margin. */
    FEWEST_END_BYTES = 8 /* At each end of a name that is cut to fit. */
};

/* What shortening may add to a name: separators, tags and a number. */
#define SPARE_BYTES (2 * MOST_WORDS + MOST_TAGS * (LONGEST_TAG + 3) + 32)

/* C++'s own words, and the wrappers that PyTorch puts around most of its functors. */
static const char noise[] =
    "void bool char short int long signed unsigned float float2 float4 double const operator true "
    "false decltype nullptr half __half bfloat16 __nv_bfloat16 array tuple func_wrapper_t "
    "gpu_kernel_impl gpu_kernel_impl_nocast ReduceOp AUnaryFunctor BUnaryFunctor BinaryFunctor "
    "OffsetCalculator TrivialOffsetCalculator LoadWithCast LoadWithoutCast StoreWithCast "
    "StoreWithoutCast TensorListMetadata TensorListScalarListMetadata";

struct word {
    const char *text;
    size_t size;
};

/* A function, and the words that tell most in its template. */
struct signature {
    struct word function, words[MOST_WORDS];
    size_t word_count;
};

static bool is_in_identifier(char byte)
{
    return lw_is_alphanumeric(byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static bool is_qualifier_end(const char *text)
{
    return text[0] == ':' && text[1] == ':';
}

static bool is_cpp(const char *name)
{
    size_t bracket = strcspn(name, "(< ");
    return strstr(name, "::") || strncmp(name, "void ", 5) == 0 ||
           (bracket > 0 && lw_is_one_of(name[bracket], "(<"));
}

static const char *skip_brackets(const char *text)
{
    char opening = *text, closing = opening == '(' ? ')' : '}';
    for (size_t depth = 0; *text; text++) {
        depth += *text == opening;
        if (*text == closing && --depth == 0)
            return text + 1;
    }
    return text;
}

static void add_word(struct signature *signature, struct word word)
{
    if (lw_is_digit(*word.text) || lw_is_among(word.text, word.size, noise))
        return;
    for (size_t i = 0; i < signature->word_count; i++)
        if (signature->words[i].size == word.size &&
            memcmp(signature->words[i].text, word.text, word.size) == 0)
            return;
    if (signature->word_count < MOST_WORDS)
        signature->words[signature->word_count++] = word;
}

/* The function is the last word outside any template, and before the arguments. */
static struct signature read_signature(const char *name)
{
    struct signature signature = {0};
    struct word qualifier = {0};
    size_t depth = 0;
    for (const char *at = name; *at;) {
        if (*at == '(' && !depth && at > name && (at[-1] == '>' || is_in_identifier(at[-1])))
            break;
        if (!is_in_identifier(*at)) {
            depth = *at == '<' ? depth + 1 : depth - (*at == '>' && depth);
            at = lw_is_one_of(*at, "({") ? skip_brackets(at) : at + 1;
            continue;
        }
        struct word word = {at, 0};
        for (; is_in_identifier(*at); at++)
            word.size++;
        if (is_qualifier_end(at)) {
            qualifier = word;
        } else if (depth) {
            add_word(&signature, word);
        } else {
            if (word.size <= LONGEST_VAGUE && qualifier.text &&
                qualifier.text + qualifier.size + 2 == word.text)
                word = (struct word){qualifier.text, (size_t)(at - qualifier.text)};
            signature = (struct signature){.function = word};
        }
    }
    return signature;
}

static char *append(char *end, const char *before, struct word word)
{
    size_t size = strlen(before);
    memcpy(end, before, size);
    memcpy(end + size, word.text, word.size);
    end[size + word.size] = '\0';
    return end + size + word.size;
}

static void shorten(char *into, const struct lw_device_work *work)
{
    struct signature signature = {0};
    if (lw_work_is_kernel(work) && is_cpp(work->name))
        signature = read_signature(work->name);
    if (!signature.function.size)
        signature = (struct signature){.function = {work->name, strlen(work->name)}};
    into = append(into, "", signature.function);
    for (size_t i = 0; i < signature.word_count; i++)
        into = append(into, i ? ", " : "<", signature.words[i]);
    if (signature.word_count)
        append(into, "", (struct word){">", 1});
}

struct entry {
    char *name;
    const char *whole;
    size_t index, tags;
    size_t end_bytes; /* What is sure to be seen of each end. */
};

static int compare_looks(const struct entry *a, const struct entry *b)
{
    size_t seen = a->end_bytes, size_a = strlen(a->name), size_b = strlen(b->name);
    int order = strncmp(a->name, b->name, seen);
    if (order || size_a < seen)
        return order;
    if (size_a <= 2 * seen || size_b <= 2 * seen)
        return size_a == size_b ? strcmp(a->name, b->name) : size_a < size_b ? -1 : 1;
    return strcmp(a->name + size_a - seen, b->name + size_b - seen);
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = compare_looks(a, b);
    return order ? order : strcmp(a->whole, b->whole);
}

/* The word at `offset`, or the one that it qualifies. */
static struct word word_at(const char *name, size_t offset)
{
    const char *at = name + offset;
    while (at > name && lw_is_alphanumeric(at[-1]))
        at--;
    for (;;) {
        struct word word = {at, 0};
        while (lw_is_alphanumeric(at[word.size]))
            word.size++;
        if (!is_qualifier_end(at + word.size))
            return (struct word){at, word.size < LONGEST_TAG ? word.size : LONGEST_TAG};
        at += word.size + 2;
    }
}

/* They are sorted, so no two part earlier than the first and the last. */
static void tag_look_alikes(struct entry *entries, size_t count)
{
    const char *first = entries[0].whole, *last = entries[count - 1].whole;
    size_t offset = 0;
    while (first[offset] && first[offset] == last[offset])
        offset++;
    for (struct entry *entry = entries; first[offset] != last[offset] && entry < entries + count;
         entry++) {
        struct word word = word_at(entry->whole, offset);
        if (!word.size)
            continue;
        char *end = entry->name + strlen(entry->name);
        end = entry->tags++ ? append(end - 1, ", ", word) : append(end, " [", word);
        append(end, "", (struct word){"]", 1});
    }
}

/* By their places in the order of cost, which no other has. */
static void number_look_alikes(struct entry *entries, size_t count)
{
    for (struct entry *entry = entries; entry < entries + count; entry++)
        snprintf(entry->name + strlen(entry->name), 24, " #%zu", entry->index + 1);
}

static void part_look_alikes(struct entry *entries, size_t count,
                             void (*part)(struct entry *, size_t))
{
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && compare_looks(&entries[first], &entries[next]) == 0)
            next++;
        if (next - first > 1)
            part(entries + first, next - first);
    }
}

char **lw_shorten_kernel_names(const struct lw_device_work *work, size_t count, int width)
{
    size_t bytes = (count + 1) * sizeof(char *);
    for (size_t i = 0; i < count; i++)
        bytes += strlen(work[i].name) + SPARE_BYTES;
    char **names = malloc(bytes);
    struct entry *entries = calloc(count + 1, sizeof *entries);
    if (!names || !entries) {
        free((void *)names);
        free(entries);
        return NULL;
    }
    int half = (width - FIGURES_WIDTH) / 2;
    char *room = (char *)(names + count + 1);
    for (size_t i = 0; i < count; room += strlen(work[i++].name) + SPARE_BYTES) {
        shorten(names[i] = room, &work[i]);
        entries[i] = (struct entry){room, work[i].name, i, 0,
                                    half > FEWEST_END_BYTES ? (size_t)half : FEWEST_END_BYTES};
    }
    for (size_t round = 0; round < MOST_TAGS; round++)
        part_look_alikes(entries, count, tag_look_alikes);
    part_look_alikes(entries, count, number_look_alikes);
    free(entries);
    return names;
}

char **lw_kernel_names(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    char **names = lw_shorten_kernel_names(profile->work, profile->work_count, report->page.width);
    if (!names)
        lw_buffer_fail(&report->page.out, LAPWING_ERROR_MEMORY);
    return names;
}
