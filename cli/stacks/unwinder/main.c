/* lapwing-unwinder FOLDER PROCESS_KEY RATE: records the stacks in the messages on its standard
 * input. It is a program of its own, so that no file that it reads can crash the launcher. */
#include "cli/cli.h"
#include "cli/stacks/unwinder/unwinder.h"

#include "os/os.h"
#include "record/recorder.h"
#include "text/typed.h"

#include <string.h>
#include <unistd.h>

/* False if the input was not messages. */
static bool take_input(struct unwinder *unwinder)
{
    static uint64_t bytes[2 * MOST_MESSAGE_BYTES / sizeof(uint64_t)];
    size_t count = 0;
    for (ssize_t more;
         (more = read(STDIN_FILENO, (char *)bytes + count, sizeof bytes - count)) > 0;) {
        count += (size_t)more;
        size_t taken = unwinder_take(unwinder, bytes, count);
        if (taken == SIZE_MAX)
            return false;
        count -= taken;
        memmove(bytes, (char *)bytes + taken, count);
    }
    return true;
}

int main(int argc, char **argv)
{
    uint64_t process_key, rate_hz, shows_interpreter = 0;
    if (argc != 4 || !lw_parse_whole(argv[2], &process_key) || !lw_parse_whole(argv[3], &rate_hz))
        return cli_fail("this program is started by lapwing run --stacks");
    const char *setting = lw_os_setting("LAPWING_INTERPRETER_FRAMES");
    if (setting && !lw_parse_switch(setting, &shows_interpreter))
        cli_fail("LAPWING_INTERPRETER_FRAMES takes 0 or 1, so it was ignored");
    int error = lw_recorder_start_launcher(argv[1]);
    struct stack_log *log = error ? NULL : stack_log_open(process_key, (uint32_t)rate_hz);
    if (!log)
        return cli_fail("cannot record stacks to %s: %s", argv[1],
                        error ? strerror(error) : "no room");
    /* The user is waiting, so its memory is left for the exit to free. */
    static struct unwinder *unwinder;
    unwinder = unwinder_open(log, shows_interpreter);
    if (!take_input(unwinder))
        return cli_fail("the sampled stacks were damaged on their way");
    stack_log_set_flag(log, LW_STACKS_ENDED);
    return CLI_OK;
}
