#include "worker/instruction_sets.h"

#if defined(__x86_64__)
#include <cpuid.h>

/* The registers that the kernel must save, as bits of XCR0. */
enum {
    SAVES_YMM = 0x6,
    SAVES_ZMM = 0xe6,
    SAVES_TILES = 0x60000
};

enum {
    EAX,
    EBX,
    ECX,
    EDX
};

struct cpuid_bit {
    unsigned leaf, subleaf, word, bit, saved;
};

static bool is_set(struct cpuid_bit at)
{
    unsigned words[4];
    return __get_cpuid_count(at.leaf, at.subleaf, &words[EAX], &words[EBX], &words[ECX],
                             &words[EDX]) &&
           (words[at.word] >> at.bit & 1);
}

static unsigned saved_registers(void)
{
    unsigned low = 0, high;
    if (is_set((struct cpuid_bit){1, 0, ECX, 27, 0})) /* OSXSAVE */
        __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

static bool is_usable(struct cpuid_bit at)
{
    return is_set(at) && (saved_registers() & at.saved) == at.saved;
}

struct text instruction_sets_of_cpu(void)
{
    static const struct named_bit {
        const char *name;
        struct cpuid_bit at;
    } levels[] = {{"AVX2", {7, 0, EBX, 5, SAVES_YMM}},
                  {"AVX", {1, 0, ECX, 28, SAVES_YMM}},
                  {"SSE4.2", {1, 0, ECX, 20, 0}},
                  {"SSE2", {1, 0, EDX, 26, 0}}},
      extensions[] = {
          {"FMA", {1, 0, ECX, 12, SAVES_YMM}},     {"F16C", {1, 0, ECX, 29, SAVES_YMM}},
          {"AVX-VNNI", {7, 1, EAX, 4, SAVES_YMM}}, {"AVX-512", {7, 0, EBX, 16, SAVES_ZMM}},
          {"VNNI", {7, 0, ECX, 11, SAVES_ZMM}},    {"BF16", {7, 1, EAX, 5, SAVES_ZMM}},
          {"FP16", {7, 0, EDX, 23, SAVES_ZMM}},    {"AMX", {7, 0, EDX, 24, SAVES_TILES}}};
    struct text text = {0};
    /* A level includes those after it. */
    for (size_t i = 0; i < sizeof levels / sizeof *levels && !text.length; i++)
        if (is_usable(levels[i].at))
            text_add(&text, "%s", levels[i].name);
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (is_usable(extensions[i].at))
            text_add(&text, ", %s", extensions[i].name);
    return text;
}

#elif defined(__aarch64__)
#include <sys/auxv.h>

struct text instruction_sets_of_cpu(void)
{
    /* The kernel's HWCAP bits, by number because older headers lack the later ones. */
    static const struct {
        const char *name;
        unsigned word, bit;
    } extensions[] = {{"FP16", AT_HWCAP, 10},  {"DOTPROD", AT_HWCAP, 20}, {"I8MM", AT_HWCAP2, 13},
                      {"BF16", AT_HWCAP2, 14}, {"SVE", AT_HWCAP, 22},     {"SVE2", AT_HWCAP2, 1},
                      {"SME", AT_HWCAP2, 23}};
    struct text text = {0};
    text_add(&text, "NEON");
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (getauxval(extensions[i].word) >> extensions[i].bit & 1)
            text_add(&text, ", %s", extensions[i].name);
    return text;
}

#else

struct text instruction_sets_of_cpu(void)
{
    struct text text = {0};
    text_add(&text, "unknown: only those of x86-64 and AArch64 are read");
    return text;
}

#endif
