/* Says when it is clear which side of its target a ratio is on. stopping.py has the reasons. */
#ifndef BENCH_STOPPING_H
#define BENCH_STOPPING_H

#include <math.h>
#include <stdbool.h>

#define CLEAR_ERRORS 2.5

enum {
    FEWEST_FOR_A_MISS = 4,
    ASSUMED_ROUNDS = 2,
    MOST_RATIOS = 64
};

/* Zeroed at first. */
struct ratios {
    int count;
    double logs[MOST_RATIOS]; /* Sorted. */
};

static inline void add_ratio(struct ratios *ratios, double ratio)
{
    int at = ratios->count++;
    for (; at > 0 && ratios->logs[at - 1] > log(ratio); at--)
        ratios->logs[at] = ratios->logs[at - 1];
    ratios->logs[at] = log(ratio);
}

/* The geometric mean of the middle half. */
static inline double typical_ratio(const struct ratios *ratios)
{
    int cut = ratios->count / 4;
    double sum = 0;
    for (int i = cut; i < ratios->count - cut; i++)
        sum += ratios->logs[i];
    return exp(sum / (ratios->count - 2 * cut));
}

/* `noise` is the usual relative error of one round. */
static inline bool is_clear(const struct ratios *ratios, double most, double noise)
{
    int count = ratios->count, cut = count / 4;
    if (!count || (count < FEWEST_FOR_A_MISS && typical_ratio(ratios) > most))
        return false;
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        double clamped =
            fmin(fmax(ratios->logs[i], ratios->logs[cut]), ratios->logs[count - 1 - cut]);
        sum += clamped;
        squares += clamped * clamped;
    }
    squares = (squares - sum * sum / count) * pow((double)count / (count - 2 * cut), 2);
    double variance = (squares + ASSUMED_ROUNDS * noise * noise) / (count - 1 + ASSUMED_ROUNDS);
    return fabs(log(typical_ratio(ratios) / most)) > CLEAR_ERRORS * sqrt(variance / count);
}

#endif
