/* Finds a thread's state in CPython's lists, which may be changing meanwhile. */
#include "adapters/stacks/capture/python_reader.h"

enum {
    MOST_INTERPRETERS = 256,
    MOST_THREADS = 4096
};

static const uint64_t DEBUG_COOKIE = 0x7970677562656478; /* "xdebugpy" */

static bool find_lists(struct python_reader *reader, struct python_lists *lists)
{
    *lists = reader->layout->lists;
    if (lists->interpreters)
        return true;
    if (!python_load(reader, reader->runtime->state, PYTHON_DEBUG_BYTES) ||
        python_word(reader, 0) != DEBUG_COOKIE || python_word(reader, PYTHON_DEBUG_FREE_THREADED))
        return false;
    lists->interpreters = (uint16_t)python_word(reader, PYTHON_DEBUG_INTERPRETERS);
    lists->interpreter_next = (uint16_t)python_word(reader, PYTHON_DEBUG_INTERPRETER_NEXT);
    lists->interpreter_threads = (uint16_t)python_word(reader, PYTHON_DEBUG_INTERPRETER_THREADS);
    return true;
}

/* A freed state still holds its thread's id, but its list no longer leads to it. */
static bool is_still_running(struct python_reader *reader, const struct python_lists *lists,
                             uint64_t state, uint64_t pthread)
{
    if (!python_load(reader, state, reader->layout->thread.bytes) ||
        python_word(reader, reader->layout->thread.id) != pthread || !python_top_frame(reader))
        return false;
    uint64_t previous = python_word(reader, PYTHON_THREAD_PREVIOUS);
    uint64_t link =
        previous ? previous + PYTHON_THREAD_NEXT
                 : python_word(reader, PYTHON_THREAD_INTERPRETER) + lists->interpreter_threads;
    return target_word(reader->memory, link) == state;
}

/* Before 3.12 a state has its maker's id until its own thread starts. So one that has frames is
 * preferred. */
static uint64_t search(struct python_reader *reader, const struct python_lists *lists,
                       uint64_t pthread)
{
    struct target_memory *memory = reader->memory;
    uint64_t interpreter = target_word(memory, reader->runtime->state + lists->interpreters);
    uint64_t without_frames = 0;
    for (unsigned interpreters = 0, threads = 0; interpreter && interpreters < MOST_INTERPRETERS;
         interpreters++) {
        uint64_t state = target_word(memory, interpreter + lists->interpreter_threads);
        while (threads++ < MOST_THREADS &&
               python_load(reader, state, reader->layout->thread.bytes) &&
               python_word(reader, PYTHON_THREAD_INTERPRETER) == interpreter) {
            if (python_word(reader, reader->layout->thread.id) == pthread) {
                if (python_top_frame(reader))
                    return state;
                without_frames = state;
            }
            state = python_word(reader, PYTHON_THREAD_NEXT);
        }
        interpreter = target_word(memory, interpreter + lists->interpreter_next);
    }
    return without_frames;
}

uint64_t python_find_thread(struct target_memory *memory, const struct python_runtime *runtime,
                            uint64_t pthread, uint64_t hint)
{
    struct python_reader reader;
    struct python_lists lists;
    if (!python_start(&reader, memory, runtime) || !find_lists(&reader, &lists))
        return 0;
    return is_still_running(&reader, &lists, hint, pthread) ? hint
                                                            : search(&reader, &lists, pthread);
}
