/* The least that a runtime can be. Its model is a file with one number, which multiplies `x`. */
#include "worker/inputs/values.h"
#include "worker/runtime.h"
#include "worker/status.h"

#include <stdlib.h>

struct session {
    const char *path;
    float factor;
    float *x, *y;
    int64_t length;
};

static struct session *open_session(const struct worker_settings *settings,
                                    struct runtime_facts *facts)
{
    text_add(&facts->backend, "scaling 1.0");
    struct session *session = malloc(sizeof *session);
    if (session)
        *session = (struct session){.path = settings->model};
    else
        status_set_error("out of memory");
    return session;
}

static bool load(struct session *session)
{
    char text[32] = "", *end;
    FILE *file = fopen(session->path, "r");
    bool is_read = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    session->factor = strtof(text, &end);
    return (is_read && end != text) || STATUS_FAIL("the model is not a number");
}

static bool bind_input(void *context, const struct input *input)
{
    struct session *session = context;
    session->length = input->shape.sizes[0];
    session->x = calloc(input->count + 1, sizeof *session->x);
    return session->x ? values_fill(input, session->x) : STATUS_FAIL("out of memory");
}

static bool prepare(struct session *session, struct inputs *inputs)
{
    struct input *x = inputs_add(inputs, "x");
    return x &&
           input_declare_tensor(x, element_named("float32"), 1, (const int64_t[]){-1},
                                (const char *const[]){"length"}) &&
           inputs_make(inputs, bind_input, session);
}

/* A factor of 0 stands for a fault in the runtime. */
static bool run(struct session *session)
{
    if (session->factor == 0)
        abort();
    session->y = calloc((size_t)session->length + 1, sizeof *session->y);
    for (int64_t i = 0; session->y && i < session->length; i++)
        session->y[i] = session->factor * session->x[i];
    return session->y || STATUS_FAIL("out of memory");
}

static bool reset(struct session *session)
{
    free(session->y);
    session->y = NULL;
    return true;
}

static bool list_outputs(struct session *session, struct outputs *outputs)
{
    return outputs_add(outputs, "y", element_named("float32"), 1, &session->length, session->y);
}

static void close_session(struct session *session)
{
    free(session->x);
    free(session->y);
    free(session);
}

const struct runtime runtime = {.name = "Scaling",
                                .open = open_session,
                                .load = load,
                                .prepare = prepare,
                                .run = run,
                                .reset = reset,
                                .outputs = list_outputs,
                                .close = close_session};
