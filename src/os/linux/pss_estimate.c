/* /proc/PID/pagemap says of one page whether it is resident, and whether it is mapped elsewhere
 * too. Pages are chosen by their place in their file, or else by their address, so every process
 * that has a page chooses it. The picks give only the mean share of a page: the RSS is exact. */
#include "base/array.h"
#include "base/hash.h"
#include "os/linux/procfs.h"
#include "os/pss.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PAGE_PRESENT (1ULL << 63)
#define PAGE_OF_FILE (1ULL << 61) /* Or of shared memory. */
#define PAGE_EXCLUSIVE (1ULL << 56)

enum {
    PICKS_IN_ALL = 32768,
    FEWEST_PICKS = 128, /* Of the largest subject. */
    MOST_PICKS = 1024,
    /* Address space may be mostly empty, so probes are limited too, for each pick wanted. */
    PROBES_IN_A_MAPPING = 4,
    PROBES_IN_A_PROCESS = 64
};

/* The pages that the picks stand for, and the subject's part of them. */
struct share {
    double pages, own_pages;
};

struct shares {
    struct share anonymous, of_files;
};

struct shared_page {
    uint64_t key;
    struct share *share;
    double weight;
    bool is_of_file;
};

struct survey {
    uint64_t page_bytes, stride, picks;
    struct shared_page *shared;
    size_t count;
    bool has_failed;
    /* Of the subject in hand. */
    int pagemap;
    uint64_t probes_left;
    struct shares *shares;
};

/* In pages. Without a file, `object` is 0 and `first_index` is the address. */
struct mapping {
    uint64_t start, length, object, first_index;
};

/* False for one that allows no access, which is as a rule only reserved. */
static bool parse_mapping(const char *line, uint64_t page_bytes, struct mapping *mapping)
{
    char *at;
    uint64_t start = strtoull(line, &at, 16) / page_bytes;
    uint64_t end = *at == '-' ? strtoull(at + 1, &at, 16) / page_bytes : 0;
    if (end <= start || strnlen(at, sizeof " rwxp") < sizeof " rwxp" || strncmp(at, " ---", 4) == 0)
        return false;
    uint64_t offset = strtoull(at + sizeof " rwxp", &at, 16) / page_bytes;
    uint64_t file[3] = {strtoull(at, &at, 16)};
    if (*at != ':')
        return false;
    file[1] = strtoull(at + 1, &at, 16);
    file[2] = strtoull(at, NULL, 10);
    bool has_file = file[1] || file[2];
    *mapping =
        (struct mapping){start, end - start, has_file ? lw_hash_bytes(file, sizeof file, 0) : 0,
                         has_file ? offset : start};
    return true;
}

static void keep_shared(struct survey *survey, struct shared_page page)
{
    struct shared_page *kept = LW_PUSH(survey->shared, survey->count);
    survey->has_failed |= !kept;
    if (kept)
        *kept = page;
}

static void probe(struct survey *survey, const struct mapping *mapping, uint64_t index,
                  double weight)
{
    uint64_t entry, page = mapping->start + (index - mapping->first_index);
    survey->probes_left--;
    if (pread(survey->pagemap, &entry, sizeof entry, (off_t)(page * sizeof entry)) !=
            sizeof entry ||
        !(entry & PAGE_PRESENT))
        return;
    bool is_of_file = entry & PAGE_OF_FILE;
    struct share *share = is_of_file ? &survey->shares->of_files : &survey->shares->anonymous;
    if (entry & PAGE_EXCLUSIVE) {
        share->pages += weight;
        share->own_pages += weight;
        return;
    }
    const uint64_t identity[] = {mapping->object, index, is_of_file};
    keep_shared(survey, (struct shared_page){lw_hash_bytes(identity, sizeof identity, 0), share,
                                             weight, is_of_file});
}

/* One page from each stride, at a place that no pattern in the program's memory can follow. */
static bool probe_mapping(char *line, void *context)
{
    struct survey *survey = context;
    struct mapping mapping;
    if (!parse_mapping(line, survey->page_bytes, &mapping))
        return true;
    uint64_t stride = survey->stride, end = mapping.first_index + mapping.length;
    while (mapping.length / stride > survey->picks * PROBES_IN_A_MAPPING)
        stride *= 2;
    for (uint64_t from = mapping.first_index / stride * stride; from < end && survey->probes_left;
         from += stride) {
        uint64_t index = from + lw_hash_bytes(&from, sizeof from, mapping.object) % stride;
        if (index >= mapping.first_index && index < end)
            probe(survey, &mapping, index, (double)stride);
    }
    return survey->probes_left > 0;
}

/* A host may close the descriptor meanwhile and reuse its number, as in lw_procfs_lines. */
static bool survey_subject(struct survey *survey, int64_t memory_id, struct shares *shares)
{
    char path[LW_PROCFS_PATH_BYTES];
    survey->pagemap = lw_procfs_open(lw_procfs_path(path, memory_id, "pagemap"), O_RDONLY);
    if (survey->pagemap < 0)
        return false;
    struct stat opened = {0}, now;
    fstat(survey->pagemap, &opened);
    survey->shares = shares;
    survey->probes_left = survey->picks * PROBES_IN_A_PROCESS;
    int error = lw_procfs_lines(lw_procfs_path(path, memory_id, "maps"), probe_mapping, survey);
    if (fstat(survey->pagemap, &now) != 0 || now.st_dev != opened.st_dev ||
        now.st_ino != opened.st_ino)
        return false;
    close(survey->pagemap);
    return !error;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = ((const struct shared_page *)left)->key;
    uint64_t b = ((const struct shared_page *)right)->key;
    return (a > b) - (a < b);
}

/* An anonymous page that no other subject has is the kernel's page of zeros, which is in no RSS. */
static void divide_shared(struct survey *survey)
{
    struct shared_page *pages = survey->shared;
    if (survey->count)
        qsort(pages, survey->count, sizeof *pages, compare_keys);
    for (size_t from = 0, end = 0; from < survey->count; from = end) {
        while (end < survey->count && pages[end].key == pages[from].key)
            end++;
        size_t users = end - from;
        for (size_t i = from; i < end && (users > 1 || pages[i].is_of_file); i++) {
            pages[i].share->pages += pages[i].weight;
            pages[i].share->own_pages += pages[i].weight / (double)(users > 1 ? users : 2);
        }
    }
}

static int64_t part_of(int64_t bytes, struct share share)
{
    return share.pages > 0 ? (int64_t)((double)bytes * (share.own_pages / share.pages)) : bytes;
}

static struct survey plan_survey(const struct lw_os_pss_subject *subjects, size_t count)
{
    struct survey survey = {.page_bytes = (uint64_t)sysconf(_SC_PAGESIZE),
                            .picks = PICKS_IN_ALL / (count + 1)};
    survey.picks = survey.picks < FEWEST_PICKS ? FEWEST_PICKS : survey.picks;
    survey.picks = survey.picks > MOST_PICKS ? MOST_PICKS : survey.picks;
    int64_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = subjects[i].rss > largest ? subjects[i].rss : largest;
    survey.stride = (uint64_t)largest / survey.page_bytes / survey.picks + 1;
    return survey;
}

void lw_os_pss_estimate(struct lw_os_pss_subject *subjects, size_t count)
{
    struct survey survey = plan_survey(subjects, count);
    struct shares *shares = calloc(count + 1, sizeof *shares);
    for (size_t i = 0; i < count; i++)
        subjects[i].pss =
            shares && survey_subject(&survey, subjects[i].memory_id, &shares[i]) ? 0 : -1;
    divide_shared(&survey);
    for (size_t i = 0; shares && i < count; i++) {
        struct lw_os_pss_subject *subject = &subjects[i];
        if (subject->pss < 0 || survey.has_failed)
            subject->pss = -1;
        else
            subject->pss = part_of(subject->anonymous, shares[i].anonymous) +
                           part_of(subject->rss - subject->anonymous, shares[i].of_files);
    }
    free(survey.shared);
    free(shares);
}
