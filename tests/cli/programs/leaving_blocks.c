/* Leaves scopes by each way out of a block. One left open would adopt those after it. */
#include "print_calls.h"

static int early_return(int turn)
{
    LAPWING_SCOPE("return");
    if (turn > 0)
        return turn;
    LAPWING_SCOPE("rest");
    return 0;
}

static void loop(void)
{
    for (int turn = 0;; turn++) {
        LAPWING_SCOPE_SAMPLED("loop", 2);
        if (turn < 2)
            continue;
        break;
    }
}

static void jump(int turn)
{
    {
        LAPWING_SCOPE_DYNAMIC("goto");
        if (turn)
            goto out;
        puts("not reached");
    }
out:;
}

static int phase(int turn)
{
    LAPWING_PHASE("phase");
    if (turn)
        return 1;
    return 2;
}

static void one_line(void)
{
    /* clang-format off */
    LAPWING_SCOPE("a"); LAPWING_SCOPE("b"); LAPWING_SCOPE_SAMPLED("c", 4);
    /* clang-format on */
}

int main(void)
{
    for (int turn = 0; turn < 3; turn++)
        early_return(turn);
    loop();
    jump(1);
    phase(0);
    phase(1);
    one_line();
    LAPWING_BEGIN("last");
    LAPWING_END();
    return print_calls();
}
