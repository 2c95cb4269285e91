#include "stats/student.h"

#include <math.h>

enum {
    MOST_TERMS = 2000,
    MOST_STEPS = 200
};

/* Past this the distribution is normal to seven digits, and the logarithms below lose them. */
#define NORMAL_FREEDOM 1e8

#ifdef __MINGW32__ /* Its library has the function under this name, and no header declares it. */
double lgamma_r(double value, int *sign) __asm__("__lgamma_r");
#endif

static double log_beta(double a, double b)
{
    int sign; /* lgamma itself writes the host's signgam. */
    return lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
}

static double off_zero(double value)
{
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The regularised incomplete beta function as a continued fraction, by Lentz's method.
 * `rest` is 1 - x. It converges quickly for x under (a + 1) / (a + b + 2). */
static double beta_fraction(double a, double b, double x, double rest)
{
    double fraction = 1, above = 1, below = 0;
    for (int term = 1; term <= MOST_TERMS; term++) {
        double m = floor(term / 2.0);
        double numerator = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        numerator *= x / ((a + term - 1) * (a + term));
        below = 1 / off_zero(1 + numerator * below);
        above = off_zero(1 + numerator / above);
        fraction *= above * below;
        if (fabs(above * below - 1) < 1e-15)
            break;
    }
    return exp(a * log(x) + b * log(rest) - log_beta(a, b)) / (a * fraction);
}

static double upper_tail(double t, double freedom)
{
    if (freedom > NORMAL_FREEDOM || t > 1e150)
        return erfc(t / M_SQRT2) / 2;
    double a = freedom / 2, x = freedom / (freedom + t * t), rest = t * t / (freedom + t * t);
    if (x < (a + 1) / (a + 2.5))
        return beta_fraction(a, 0.5, x, rest) / 2;
    return (1 - beta_fraction(0.5, a, rest, x)) / 2;
}

double lw_student_tail(double t, double freedom)
{
    if (isnan(t) || !(freedom > 0))
        return NAN;
    double tail = upper_tail(fabs(t), freedom);
    return t < 0 ? 1 - tail : tail;
}

double lw_student_critical(double tail, double freedom)
{
    if (!(tail > 0 && tail < 1 && freedom > 0))
        return NAN;
    double wanted = fmin(tail, 1 - tail), low = 0, high = 4;
    while (upper_tail(high, freedom) > wanted) {
        low = high;
        high *= 4;
    }
    for (int step = 0; step < MOST_STEPS && high - low > 1e-12 * fmax(high, 1); step++) {
        double middle = (low + high) / 2;
        *(upper_tail(middle, freedom) > wanted ? &low : &high) = middle;
    }
    return tail > 0.5 ? -low : low;
}
