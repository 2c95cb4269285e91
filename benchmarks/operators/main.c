/* What it costs llama.cpp to have every operator timed.
 * Usage: operators LIBRARY MODEL
 *
 * Contexts of one model take turns to generate a token. They differ only in their callback. */
#include "../child.h"
#include "../scratch_folder.h"
#include "../shown_row.h"
#include "../stopping.h"

#include "adapters/llama/api.h"
#include "adapters/llama/context.h"
#include "adapters/llama/node_times.h"
#include "adapters/llama/params.h"

#include "worker/status.h"

#include <lapwing/lapwing.h>

enum {
    DEPTH = 16,
    TOKENS = 16, /* Of each set of contexts, after one to warm up. */
    FEWEST_SETS = 4,
    MOST_SETS = 24,
    MOST_NODES = 8192
};

#define MOST_TIMES_EMPTY 1.02
#define NOISE 0.01

enum side {
    PLAIN,
    EMPTY,
    PASS,
    SCOPES,
    SIDES
};

const struct runtime runtime = {.name = "llama.cpp"};

/* The adapter's files report through these, which in a worker tell the command. */
void status_set_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    verrx(FAILED, format, arguments);
}

void status_advise(const char *advice)
{
    (void)advice;
}

/* The nodes of a token that the adapter wants, so that every callback cuts the graph alike. */
static bool is_wanted[MOST_NODES];
static int asked, answered;
static struct node_times times;

static bool learn_wanted(struct ggml_tensor *node, bool asks, void *context)
{
    bool answer = node_times_watch(node, asks, context);
    if (asks)
        is_wanted[asked++ % MOST_NODES] = answer;
    answered += !asks;
    return answer;
}

static bool do_nothing(struct ggml_tensor *node, bool asks, void *context)
{
    (void)node, (void)context;
    answered += !asks;
    return !asks || is_wanted[asked++ % MOST_NODES];
}

static bool make_scope(struct ggml_tensor *node, bool asks, void *context)
{
    bool answer = do_nothing(node, asks, context);
    if (!asks)
        LAPWING_END();
    else if (answer)
        LAPWING_BEGIN(api.ggml_get_name(node));
    return answer;
}

static double time_token(struct context *context, int32_t token)
{
    asked = answered = 0;
    int64_t started = lapwing_now_ns();
    context_feed(context, &token, 1);
    return (double)(lapwing_now_ns() - started);
}

static void open_context(struct context *context, struct llama_model *model,
                         lw_ggml_node_watcher *watcher)
{
    context_open(context, &(struct context_request){.model = model,
                                                    .tokens = DEPTH + 1 + TOKENS,
                                                    .threads = 1,
                                                    .watcher = watcher,
                                                    .watcher_data = &times});
    int32_t prompt[DEPTH] = {0};
    asked = 0;
    context_feed(context, prompt, DEPTH);
    time_token(context, 0);
}

struct results {
    int operators;
    double plain_ns;
    struct ratios over_plain[SIDES], over_empty[SIDES]; /* One for each set. */
};

/* Where a context's memory lies sways its speed, so each set has new ones, in a new order. */
static void measure_set(struct results *results, struct llama_model *model, int number)
{
    static lw_ggml_node_watcher *const watchers[SIDES] = {NULL, do_nothing, node_times_watch,
                                                          make_scope};
    struct context contexts[SIDES] = {0};
    for (int i = 0; i < SIDES; i++)
        open_context(&contexts[(i + number) % SIDES], model, watchers[(i + number) % SIDES]);
    struct ratios over_plain[SIDES] = {0}, over_empty[SIDES] = {0};
    for (int token = 0; token < TOKENS; token++) {
        double ns[SIDES];
        for (int turn = 0; turn < SIDES; turn++) {
            int side = (token + (token / SIDES % 2 ? SIDES - turn : turn)) % SIDES;
            ns[side] = time_token(&contexts[side], 100 + token);
            if ((side == EMPTY || side == SCOPES) && answered != results->operators)
                errx(FAILED, "a token had %d operators, and not %d", answered, results->operators);
        }
        for (int side = 0; side < SIDES; side++) {
            add_ratio(&over_plain[side], ns[side] / ns[PLAIN]);
            add_ratio(&over_empty[side], ns[side] / ns[EMPTY]);
        }
        results->plain_ns += ns[PLAIN] / TOKENS;
    }
    for (int side = 0; side < SIDES; side++) {
        add_ratio(&results->over_plain[side], typical_ratio(&over_plain[side]));
        add_ratio(&results->over_empty[side], typical_ratio(&over_empty[side]));
        context_close(&contexts[side]);
    }
}

static bool show_side(const struct results *results, enum side side, const char *what)
{
    double over_empty = typical_ratio(&results->over_empty[side]);
    return show_row((struct table_row){
        "operators", what,
        CELL("%.1f%%, and %.1f%% over an empty callback",
             100 * (typical_ratio(&results->over_plain[side]) - 1), 100 * (over_empty - 1)),
        CELL("%.0f%% over it", 100 * (MOST_TIMES_EMPTY - 1)),
        side != PASS
            ? ""
            : CELL("A token has %d operators and takes %.1f ms; an empty callback adds %.1f%%",
                   results->operators, results->plain_ns / results->over_plain[side].count / 1e6,
                   100 * (typical_ratio(&results->over_plain[EMPTY]) - 1)),
        over_empty > MOST_TIMES_EMPTY});
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(FAILED, "usage: operators LIBRARY MODEL");
    api_load(argv[1], 1, &(struct runtime_facts){0});
    struct lw_llama_block params = api.llama_model_default_params();
    params_set_gpu_layers(&params, 0);
    struct llama_model *model = api.llama_model_load_from_file(argv[2], params);
    if (!model || !context_check_watching())
        errx(FAILED, "cannot load %s", argv[2]);
    enter_scratch_folder(FAILED);
    unsetenv("LAPWING_ENABLE");
    setenv("LAPWING_OUTPUT", scratch_folder, 1);
    times.current = &times.stages[LW_STAGE_GENERATION];

    static struct results results;
    struct context context = {0};
    open_context(&context, model, learn_wanted);
    context_close(&context);
    results.operators = answered;
    if (!answered || asked > MOST_NODES)
        errx(FAILED, "a token has %d nodes, of which %d were timed", asked, answered);
    for (int set = 0; set < MOST_SETS; set++) {
        if (set >= FEWEST_SETS && is_clear(&results.over_empty[PASS], MOST_TIMES_EMPTY, NOISE) &&
            is_clear(&results.over_empty[SCOPES], MOST_TIMES_EMPTY, NOISE))
            break;
        measure_set(&results, model, set);
    }
    bool met = show_side(&results, PASS,
                         "What `--operators` adds to a token of SmolLM2-135M in llama.cpp");
    met &= show_side(&results, SCOPES, "What a scope around each of its operators adds");
    return met ? 0 : MISSED;
}
