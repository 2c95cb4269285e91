#include "support/support.h"

typedef void (*thread_body)(void);

static void *call_body(void *argument)
{
    thread_body body = *(thread_body *)argument;
    free(argument);
    body();
    return NULL;
}

pthread_t start_thread(void (*body)(void))
{
    thread_body *argument = malloc(sizeof *argument);
    if (!argument)
        abort();
    *argument = body;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, call_body, (void *)argument), 0);
    return thread;
}

void join_thread(pthread_t thread)
{
    assert_int_equal(pthread_join(thread, NULL), 0);
}

void run_thread(void (*body)(void))
{
    join_thread(start_thread(body));
}
