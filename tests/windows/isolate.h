/* Children, for the tests that are Windows's own. */
#ifndef LW_TESTS_WINDOWS_ISOLATE_H
#define LW_TESTS_WINDOWS_ISOLATE_H

#include "support/support.h"

#include "os/os.h"
#include "os/windows/win32.h"

HANDLE start_process(void (*body)(void));

/* Waits for its end. One that hangs is ended, and gives 1. */
DWORD exit_code_of(HANDLE process);

#endif
