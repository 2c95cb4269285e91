/* The two things that are compared. */
#ifndef LW_CLI_COMPARE_SIDES_H
#define LW_CLI_COMPARE_SIDES_H

enum {
    CLI_BASE,
    CLI_NEW,
    CLI_SIDES
};

#endif
