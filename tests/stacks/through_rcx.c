/* Calls a function through rcx, which then holds its address as it would after a system call. */
#include <time.h>

__attribute__((noinline)) static void callee(void)
{
    __asm__ volatile("pause");
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 2)
        for (int i = 0; i < 100000; i++)
            __asm__ volatile("lfence; call *%0" : : "c"(callee) : "memory");
    return 0;
}
