/* Tells the stand-in libraries of a load, so that hardware.c's own logic is tested everywhere. */
#include "load.h"

#include <cuda.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t held_mib;
static double spin_seconds;

static void publish(int percent)
{
    const char *path = getenv("STANDIN_LOAD");
    FILE *file = fopen("load.part", "we");
    if (!path || !file || fprintf(file, "%d %zu %d\n", getpid(), held_mib, percent) < 0 ||
        fclose(file) != 0 || rename("load.part", path) != 0)
        err(2, "STANDIN_LOAD");
}

int load_device_count(void)
{
    return 1;
}

void load_device_uuid(int device, unsigned char uuid[16])
{
    (void)device;
    memset(uuid, 0x11, 16);
    uuid[0] = uuid[1] = 0xaa;
}

void load_begin(void)
{
    static char context = 'a';
    cuCtxPushCurrent((CUcontext)&context);
    held_mib = 300;
    publish(0);
}

void load_allocate(size_t bytes)
{
    held_mib += bytes >> 20;
    publish(0);
}

void load_spin(double seconds)
{
    spin_seconds = seconds;
    publish(100);
}

void load_wait(void)
{
    usleep((useconds_t)(spin_seconds * 1e6));
    publish(0);
}
