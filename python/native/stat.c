/* Stats, barriers and facts. A handle is a capsule, or None where the library gave null. */
#include "module.h"
#include "text.h"

#include <lapwing/barrier.h>
#include <lapwing/binding.h>

static const char STAT[] = "lapwing_stat", BARRIER[] = "lapwing_barrier";

static PyObject *wrap(void *handle, const char *kind)
{
    return handle ? PyCapsule_New(handle, kind, NULL) : Py_NewRef(Py_None);
}

static int unwrap(PyObject *object, const char *kind, void **handle)
{
    *handle = object == Py_None ? NULL : PyCapsule_GetPointer(object, kind);
    return object == Py_None || *handle;
}

static int to_stat(PyObject *object, void *handle)
{
    return unwrap(object, STAT, handle);
}

static int to_barrier(PyObject *object, void *handle)
{
    return unwrap(object, BARRIER, handle);
}

static PyObject *get_stat(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *set, *name;
    if (!PyArg_ParseTuple(arguments, "yy", &set, &name))
        return NULL;
    return wrap(lapwing_stat_get(set, name), STAT);
}

static PyObject *add_value(PyObject *module, PyObject *arguments)
{
    (void)module;
    void *stat;
    double value;
    if (!PyArg_ParseTuple(arguments, "O&d", to_stat, &stat, &value))
        return NULL;
    lapwing_stat_add_value(stat, value);
    return Py_NewRef(Py_None);
}

static PyObject *add_duration(PyObject *module, PyObject *arguments)
{
    (void)module;
    void *stat;
    long long duration_ns;
    if (!PyArg_ParseTuple(arguments, "O&L", to_stat, &stat, &duration_ns))
        return NULL;
    lapwing_stat_add_duration(stat, duration_ns);
    return Py_NewRef(Py_None);
}

static PyObject *read_stat(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *set, *name;
    if (!PyArg_ParseTuple(arguments, "yy", &set, &name))
        return NULL;
    lapwing_stat_figures figures = LAPWING_INIT(lapwing_stat_figures);
    PyThreadState *state = PyEval_SaveThread();
    int error = lapwing_stat_read(set, name, &figures);
    PyEval_RestoreThread(state);
    if (error == LAPWING_ERROR_NOT_FOUND || error == LAPWING_ERROR_UNAVAILABLE)
        return Py_NewRef(Py_None);
    if (error)
        return raise_error(error);
    return Py_BuildValue("Kddddddd", (unsigned long long)figures.count, figures.total, figures.mean,
                         figures.min, figures.p50, figures.p90, figures.p99, figures.max);
}

/* A name that has had no sample yet is as empty as one that was reset. */
static PyObject *reset_stat(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *set, *name;
    if (!PyArg_ParseTuple(arguments, "yy", &set, &name))
        return NULL;
    lapwing_stat_reset(set, name);
    return Py_NewRef(Py_None);
}

static PyObject *reset(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    lapwing_reset();
    return Py_NewRef(Py_None);
}

static PyObject *get_barrier(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *set, *name;
    int size;
    if (!PyArg_ParseTuple(arguments, "yyi", &set, &name, &size))
        return NULL;
    return wrap(lapwing_barrier_get(set, name, size), BARRIER);
}

static PyObject *arrive(PyObject *module, PyObject *arguments)
{
    (void)module;
    void *barrier;
    int id;
    long long round;
    if (!PyArg_ParseTuple(arguments, "O&iL", to_barrier, &barrier, &id, &round))
        return NULL;
    lapwing_barrier_arrive(barrier, id, round);
    return Py_NewRef(Py_None);
}

static PyObject *add_work(PyObject *module, PyObject *arguments)
{
    (void)module;
    void *barrier;
    int id;
    long long round, duration_ns;
    if (!PyArg_ParseTuple(arguments, "O&iLL", to_barrier, &barrier, &id, &round, &duration_ns))
        return NULL;
    lapwing_barrier_add_duration(barrier, id, round, duration_ns);
    return Py_NewRef(Py_None);
}

static PyObject *set_fact(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *key, *value;
    if (!PyArg_ParseTuple(arguments, "yy", &key, &value))
        return NULL;
    lapwing_fact_set(key, value);
    return Py_NewRef(Py_None);
}

PyMethodDef stat_functions[] = {
    {"get_stat", get_stat, METH_VARARGS, NULL},
    {"add_value", add_value, METH_VARARGS, NULL},
    {"add_duration", add_duration, METH_VARARGS, NULL},
    {"read_stat", read_stat, METH_VARARGS, NULL},
    {"reset_stat", reset_stat, METH_VARARGS, NULL},
    {"reset", reset, METH_NOARGS,
     "reset()\n--\n\nEmpties every scope, stat, barrier, counter and phase."},
    {"get_barrier", get_barrier, METH_VARARGS, NULL},
    {"arrive", arrive, METH_VARARGS, NULL},
    {"add_work", add_work, METH_VARARGS, NULL},
    {"set_fact", set_fact, METH_VARARGS, NULL},
    {0}};
