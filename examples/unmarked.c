/* A program with no marks, for `lapwing run --stacks`. It looks words up in a list. */
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

enum {
    WORDS = 4000,
    PAGES = 200,
    WORDS_IN_PAGE = 3000
};

static unsigned known[WORDS], page[WORDS_IN_PAGE];

static unsigned make_word(unsigned seed)
{
    for (int i = 0; i < 200; i++)
        seed = (seed ^ seed >> 15) * 2654435761U + 1;
    return seed;
}

static void fetch_page(unsigned number)
{
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL); /* As if for a server. */
    for (unsigned i = 0; i < WORDS_IN_PAGE; i++)
        page[i] = make_word((number * WORDS_IN_PAGE + i) % (2 * WORDS));
}

static bool is_known(unsigned word)
{
    for (unsigned i = 0; i < WORDS; i++)
        if (known[i] == word)
            return true;
    return false;
}

int main(void)
{
    for (unsigned i = 0; i < WORDS; i++)
        known[i] = make_word(i);
    unsigned found = 0;
    for (unsigned number = 0; number < PAGES; number++) {
        fetch_page(number);
        for (unsigned i = 0; i < WORDS_IN_PAGE; i++)
            found += is_known(page[i]);
    }
    printf("%u words are known\n", found);
    return 0;
}
