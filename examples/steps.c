/* A small solver, timed by steps and laps. It prints its own tree, sums and groups. */
#include <lapwing/lapwing.h>

#include <math.h>
#include <setjmp.h>
#include <stdio.h>

enum {
    CELLS = 200000,
    CYCLES = 3
};

static double heat[CELLS], next[CELLS];
static jmp_buf on_error;

static void read_setting(const char *text)
{
    LAPWING_BEGIN("input.parse");
    if (*text < '0' || *text > '9')
        longjmp(on_error, 1);
    LAPWING_END();
}

static void read_settings(void)
{
    lapwing_mark mark = lapwing_scope_mark();
    if (setjmp(on_error)) {
        lapwing_scope_unwind(mark); /* Ends "input.parse" and "input.read". */
        return;
    }
    LAPWING_BEGIN("input.read");
    read_setting("42");
    read_setting("not a number");
    LAPWING_END();
}

static void fill(void)
{
    LAPWING_SCOPE("input.fill");
    for (int i = 0; i < CELLS; i++)
        heat[i] = next[i] = i % 7;
}

static void smooth(void)
{
    for (int i = 1; i < CELLS - 1; i++)
        next[i] = (heat[i - 1] + heat[i] + heat[i + 1]) / 3;
}

static double measure_change(void)
{
    double sum = 0;
    for (int i = 0; i < CELLS; i++)
        sum += fabs(next[i] - heat[i]);
    return sum / CELLS;
}

static void update(void)
{
    for (int i = 0; i < CELLS; i++)
        heat[i] = next[i];
}

static double solve(void)
{
    LAPWING_SCOPE("solve");
    double change = 0;
    for (int cycle = 1; cycle <= CYCLES; cycle++) {
        LAPWING_LAP("cycle", cycle);
        LAPWING_BEGIN("grid.smooth");
        smooth();
        LAPWING_NEXT("check");
        change = measure_change();
        LAPWING_NEXT("grid.update");
        update();
        LAPWING_END();
    }
    return change;
}

static int print_tree(void)
{
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.view = LAPWING_VIEW_TREE;
    options.order = LAPWING_ORDER_TOTAL;
    options.depth = 2;
    return lapwing_report_print(stdout, &options);
}

static int print_sums(void)
{
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.view = LAPWING_VIEW_SUMS;
    return lapwing_report_print(stdout, &options);
}

static int print_groups(void)
{
    static const lapwing_group groups[] = {{"grid", "grid.*"}, {"input", "input.*"}};
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.groups = groups;
    options.group_count = sizeof groups / sizeof *groups;
    return lapwing_report_print(stdout, &options);
}

int main(void)
{
    read_settings();
    fill();
    printf("mean change in the last cycle: %.3f\n", solve());

    int (*const views[])(void) = {print_tree, print_sums, print_groups};
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
        putchar('\n');
        int error = views[i]();
        if (error) {
            fprintf(stderr, "steps: %s\n", lapwing_strerror(error));
            return 1;
        }
    }
    return 0;
}
