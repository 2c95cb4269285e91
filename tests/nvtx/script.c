/* Mixes NVTX ranges with Lapwing's own scopes, one step for each argument:
 *
 *   +Dname, -D    push and pop in the domain D, one letter or 0 for the default; prints the level
 *   {name, }      a block            (name, )      LAPWING_BEGIN and LAPWING_END
 *   >name         LAPWING_NEXT       ~             sleeps 20 ms
 *   [, ]          a mark, and unwinding to it      !   dies by SIGKILL */
#include <lapwing/lapwing.h>
#include <nvtx3/nvToolsExt.h>

#include <signal.h>
#include <unistd.h>

static nvtxDomainHandle_t domain_of(const char *step)
{
    return step[1] == '0' ? NULL : nvtxDomainCreateA((const char[]){step[1], '\0'});
}

static int push(const char *step)
{
    const nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                         .size = sizeof event,
                                         .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                         .message.ascii = step + 2};
    return step[1] == '0' ? nvtxRangePushA(step + 2)
                          : nvtxDomainRangePushEx(domain_of(step), &event);
}

/* Returns at the } that ends this block, or at the last step. */
static char **run(char **steps)
{
    static lapwing_mark mark;
    for (; *steps && **steps != '}'; steps += *steps != NULL) {
        const char *name = *steps + 1;
        switch (**steps) {
        case '+':
            printf("%d\n", push(*steps));
            break;
        case '-':
            printf("%d\n", nvtxDomainRangePop(domain_of(*steps)));
            break;
        case '{': {
            LAPWING_SCOPE_DYNAMIC(name);
            steps = run(steps + 1);
            break;
        }
        case '(':
            LAPWING_BEGIN(name);
            break;
        case ')':
            LAPWING_END();
            break;
        case '>':
            LAPWING_NEXT(name);
            break;
        case '[':
            mark = lapwing_scope_mark();
            break;
        case ']':
            lapwing_scope_unwind(mark);
            break;
        case '!':
            raise(SIGKILL);
            break;
        default:
            usleep(20000);
        }
    }
    return steps;
}

int main(int argc, char **argv)
{
    (void)argc;
    run(argv + 1);
    return 0;
}
