/* Native frames for mixed.py to put among its own. */
#include "truth.h"

void native_middle(void (*inner)(void));
void native_leaf(int ms);
void native_rest(int ms);

void native_middle(void (*inner)(void))
{
    inner();
    __asm__ volatile("");
}

void native_leaf(int ms)
{
    SPIN(ms * MS);
}

void native_rest(int ms)
{
    sleep_ns(ms * MS);
}
