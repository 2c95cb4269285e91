/* The monitor, as a capsule. These keep the GIL, so that two threads never start or stop it at
 * once. */
#include "module.h"
#include "text.h"

#include <lapwing/resources.h>

static const char MONITOR[] = "lapwing_monitor";

static void free_monitor(PyObject *capsule)
{
    lapwing_monitor_free(PyCapsule_GetPointer(capsule, MONITOR));
}

static PyObject *create_monitor(PyObject *module, PyObject *arguments)
{
    (void)module;
    long long interval_ns;
    int pss, gpus;
    if (!PyArg_ParseTuple(arguments, "Lpp", &interval_ns, &pss, &gpus))
        return NULL;
    const lapwing_monitor_options options = {.size = sizeof options,
                                             .interval_ns = interval_ns,
                                             .gpus = gpus ? LAPWING_ALL_GPUS : 0,
                                             .pss = pss};
    lapwing_monitor *monitor;
    int error = lapwing_monitor_create(&options, &monitor);
    if (error)
        return raise_error(error);
    PyObject *capsule = PyCapsule_New(monitor, MONITOR, free_monitor);
    if (!capsule)
        lapwing_monitor_free(monitor);
    return capsule;
}

static PyObject *start_monitor(PyObject *module, PyObject *capsule)
{
    (void)module;
    lapwing_monitor *monitor = PyCapsule_GetPointer(capsule, MONITOR);
    if (!monitor)
        return NULL;
    int error = lapwing_monitor_start(monitor);
    return error ? raise_error(error) : Py_NewRef(Py_None);
}

static PyObject *stop_monitor(PyObject *module, PyObject *capsule)
{
    (void)module;
    lapwing_monitor *monitor = PyCapsule_GetPointer(capsule, MONITOR);
    if (!monitor)
        return NULL;
    lapwing_monitor_stop(monitor);
    return Py_NewRef(Py_None);
}

static PyObject *read_monitor(PyObject *module, PyObject *capsule)
{
    (void)module;
    const lapwing_monitor *monitor = PyCapsule_GetPointer(capsule, MONITOR);
    if (!monitor)
        return NULL;
    lapwing_monitor_figures figures = LAPWING_INIT(lapwing_monitor_figures);
    int error = lapwing_monitor_read(monitor, &figures);
    if (error)
        return raise_error(error);
    return Py_BuildValue("KLddLLLL", (unsigned long long)figures.samples,
                         (long long)figures.wall_ns, figures.mean_cores, figures.peak_cores,
                         (long long)figures.mean_rss_bytes, (long long)figures.peak_rss_bytes,
                         (long long)figures.mean_pss_bytes, (long long)figures.peak_pss_bytes);
}

PyMethodDef monitor_functions[] = {{"create_monitor", create_monitor, METH_VARARGS, NULL},
                                   {"start_monitor", start_monitor, METH_O, NULL},
                                   {"stop_monitor", stop_monitor, METH_O, NULL},
                                   {"read_monitor", read_monitor, METH_O, NULL},
                                   {0}};
