/* Writes a macro out many times, each with a name of its own. */
#ifndef BENCH_REPEAT_H
#define BENCH_REPEAT_H

/* clang-format off */
#define TEN(ONE, stem) \
    ONE(stem "0") ONE(stem "1") ONE(stem "2") ONE(stem "3") ONE(stem "4") \
    ONE(stem "5") ONE(stem "6") ONE(stem "7") ONE(stem "8") ONE(stem "9")
#define HUNDRED(ONE, stem) \
    TEN(ONE, stem "0") TEN(ONE, stem "1") TEN(ONE, stem "2") TEN(ONE, stem "3") TEN(ONE, stem "4") \
    TEN(ONE, stem "5") TEN(ONE, stem "6") TEN(ONE, stem "7") TEN(ONE, stem "8") TEN(ONE, stem "9")
/* clang-format on */

#endif
