#include "stats/distribution.h"

#include "stats/histogram.h"

#include <math.h>
#include <stdlib.h>

enum {
    DROPPED_MANTISSA_BITS = 52 - 8
};

static double snap_to_grid(double value)
{
    const uint64_t step = 1ULL << DROPPED_MANTISSA_BITS;
    return lw_bits_real((lw_real_bits(value) + step / 2) & ~(step - 1));
}

static uint32_t first_not_below(const struct lw_distribution *distribution, double value)
{
    uint32_t low = 0;
    uint32_t high = distribution->length;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (distribution->bins[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool make_room(struct lw_distribution *distribution)
{
    if (distribution->length < distribution->capacity)
        return true;
    uint32_t capacity = distribution->capacity ? distribution->capacity * 2 : 1;
    struct lw_bin *bins = realloc(distribution->bins, capacity * sizeof *bins);
    if (!bins)
        return false;
    distribution->bins = bins;
    distribution->capacity = capacity;
    return true;
}

bool lw_distribution_add(struct lw_distribution *distribution, double value, uint64_t count)
{
    value = snap_to_grid(value);
    uint32_t at = first_not_below(distribution, value);
    if (at < distribution->length && distribution->bins[at].value == value) {
        distribution->bins[at].count += count;
        return true;
    }
    if (!make_room(distribution))
        return false;
    struct lw_bin *bin = &distribution->bins[at];
    memmove(bin + 1, bin, (distribution->length++ - at) * sizeof *bin);
    *bin = (struct lw_bin){value, count};
    return true;
}

bool lw_distribution_merge(struct lw_distribution *into, const struct lw_distribution *from)
{
    for (uint32_t i = 0; i < from->length; i++)
        if (!lw_distribution_add(into, from->bins[i].value, from->bins[i].count))
            return false;
    return true;
}

void lw_distribution_round(struct lw_distribution *distribution)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < distribution->length; i++) {
        struct lw_bin bin = distribution->bins[i];
        bin.value = snap_to_grid(round(bin.value));
        if (kept && distribution->bins[kept - 1].value == bin.value)
            distribution->bins[kept - 1].count += bin.count;
        else
            distribution->bins[kept++] = bin;
    }
    distribution->length = kept;
}

static uint64_t count_at(const struct lw_distribution *distribution, double value)
{
    uint32_t at = first_not_below(distribution, value);
    bool found = at < distribution->length && distribution->bins[at].value == value;
    return found ? distribution->bins[at].count : 0;
}

bool lw_distribution_contains(const struct lw_distribution *whole,
                              const struct lw_distribution *part)
{
    for (uint32_t i = 0; i < part->length; i++)
        if (count_at(whole, part->bins[i].value) < part->bins[i].count)
            return false;
    return true;
}

bool lw_distribution_add_growth(struct lw_distribution *into, const struct lw_distribution *now,
                                const struct lw_distribution *before)
{
    for (uint32_t i = 0; i < now->length; i++) {
        struct lw_bin bin = now->bins[i];
        uint64_t had = count_at(before, bin.value);
        if (bin.count > had && !lw_distribution_add(into, bin.value, bin.count - had))
            return false;
    }
    return true;
}

double lw_distribution_quantile(const struct lw_distribution *distribution, double fraction)
{
    double total = 0;
    for (uint32_t i = 0; i < distribution->length; i++)
        total += (double)distribution->bins[i].count;
    /* The factor keeps a product such as 0.07 * 100 from rounding up to the next rank. */
    double rank = fraction * total * (1 - 1e-14);
    double passed = 0;
    for (uint32_t i = 0; i < distribution->length; i++) {
        passed += (double)distribution->bins[i].count;
        if (passed >= rank)
            return distribution->bins[i].value;
    }
    return NAN;
}

void lw_distribution_free(struct lw_distribution *distribution)
{
    free(distribution->bins);
    *distribution = (struct lw_distribution){0};
}
