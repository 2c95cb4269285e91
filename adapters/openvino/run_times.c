#include "run_times.h"

/* After n runs, an average of a puts the total in [n a, n a + n - 1]. A plain difference of two
 * totals would be off by up to n, which swamps a short node, and mostly to one side. So each run
 * is taken to last the mean of the warm runs, and is corrected only as far as its total demands. */
void run_times_from_averages(const int64_t *averages_us, size_t runs, int64_t *times_ns)
{
    if (runs == 0)
        return;
    int64_t count = (int64_t)runs, total_ns = 0;
    int64_t last_total_ns = 1000 * count * averages_us[runs - 1] + 500 * (count - 1);
    int64_t mean_ns = count > 1 ? (last_total_ns - 1000 * averages_us[0]) / (count - 1) : 0;
    for (int64_t n = 1; n <= count; n++) {
        int64_t low_ns = 1000 * n * averages_us[n - 1], high_ns = low_ns + 1000 * (n - 1);
        int64_t next_ns = total_ns + mean_ns;
        next_ns = next_ns < low_ns ? low_ns : next_ns > high_ns ? high_ns : next_ns;
        next_ns = next_ns < total_ns ? total_ns : next_ns;
        times_ns[n - 1] = next_ns - total_ns;
        total_ns = next_ns;
    }
}
