/* Python's callables as the candidates of the library's benchmark engine. */
#include "calls.h"
#include "module.h"
#include "text.h"

#include <lapwing/bench.h>

struct runner {
    PyObject *function, *wait; /* Borrowed. `wait` may be None. */
};

static bool call(PyObject *function)
{
    PyObject *result = PyObject_CallNoArgs(function);
    Py_XDECREF(result);
    return result != NULL;
}

/* A failure stops the engine, and leaves its exception set. A callable that is written in C would
 * not notice Ctrl-C by itself. */
static int run(void *context, uint64_t iteration)
{
    (void)iteration;
    const struct runner *runner = context;
    return !call(runner->function) || (runner->wait != Py_None && !call(runner->wait)) ||
           PyErr_CheckSignals() != 0;
}

static PyObject *describe(const lapwing_bench_result *results, Py_ssize_t count)
{
    PyObject *rows = PyList_New(count);
    for (Py_ssize_t i = 0; rows && i < count; i++) {
        const lapwing_bench_result *result = &results[i];
        PyObject *row = Py_BuildValue(
            "iKKKdddddddddddd", (int)result->verdict, (unsigned long long)result->runs_needed,
            (unsigned long long)result->runs, (unsigned long long)result->calls_per_run,
            result->ratio, result->ratio_low, result->ratio_high, result->min_ns, result->mean_ns,
            result->p50_ns, result->p90_ns, result->p99_ns, result->max_ns, result->p50_low_ns,
            result->p50_high_ns, result->items_per_second);
        if (!row || PyList_SetItem(rows, i, row) != 0)
            Py_CLEAR(rows);
    }
    return rows;
}

static PyObject *compare(const char *name, PyObject *pairs, PyObject *wait,
                         const lapwing_bench_options *options)
{
    size_t count = (size_t)PyTuple_Size(pairs);
    lapwing_candidate *candidates = PyMem_Calloc(count, sizeof *candidates);
    struct runner *runners = PyMem_Calloc(count, sizeof *runners);
    lapwing_bench_result *results = PyMem_Calloc(count + 1, sizeof *results);
    bool is_ready = (candidates && runners && results) || PyErr_NoMemory();
    for (size_t i = 0; is_ready && candidates && runners && i < count; i++) {
        runners[i].wait = wait;
        candidates[i] = (lapwing_candidate){.callback = run, .context = &runners[i]};
        is_ready = PyArg_ParseTuple(PyTuple_GetItem(pairs, (Py_ssize_t)i), "yO",
                                    &candidates[i].name, &runners[i].function);
    }
    PyObject *rows = NULL;
    if (is_ready && results && calls_follow()) {
        results->size = sizeof *results;
        int error = lapwing_bench_compare(name, candidates, count, options, results);
        if (!PyErr_Occurred())
            rows = error ? raise_error(error) : describe(results, (Py_ssize_t)count);
    }
    PyMem_Free(candidates);
    PyMem_Free(runners);
    PyMem_Free(results);
    return rows;
}

static PyObject *bench(PyObject *module, PyObject *arguments)
{
    (void)module;
    lapwing_bench_options options = LAPWING_INIT(lapwing_bench_options);
    const char *name;
    PyObject *pairs, *wait;
    long long runs, warmup, budget_ns;
    if (!PyArg_ParseTuple(arguments, "yO!OLLLdd", &name, &PyTuple_Type, &pairs, &wait, &runs,
                          &warmup, &budget_ns, &options.tolerance, &options.items))
        return NULL;
    options.runs = (uint64_t)runs;
    options.warmup = (uint64_t)warmup;
    options.budget_ns = budget_ns;
    return compare(*name ? name : NULL, pairs, wait, &options);
}

PyMethodDef bench_functions[] = {{"bench", bench, METH_VARARGS, NULL}, {0}};
