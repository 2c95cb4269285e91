/* Preloaded into the command, prints the options that it gives to getopt_long, and ends it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* <getopt.h> is left out, since its parameters have reserved names. */
struct option {
    const char *name;
    int has_arg, *flag, val;
};

int getopt_long(int count, char **words, const char *letters, const struct option *options,
                const int *index);

int getopt_long(int count, char **words, const char *letters, const struct option *options,
                const int *index)
{
    static const char *const values[] = {"none", "required", "optional"};
    (void)count, (void)words, (void)index;
    for (; options->name; options++)
        printf("--%s %s\n", options->name, values[options->has_arg]);
    for (letters += strspn(letters, "+:"); *letters;) {
        size_t colons = strspn(letters + 1, ":");
        printf("-%c %s\n", *letters, values[colons]);
        letters += 1 + colons;
    }
    exit(0);
}
