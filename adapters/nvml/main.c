/* Runs NVIDIA's management library for a process that reads GPUs. */
#include "cuda_order.h"

static void serve(const struct lw_os_link *link)
{
    lw_nvml_serve(link, cuda_order_find);
}

int main(void)
{
    lw_os_server_main(serve);
    fputs("Lapwing starts this program to read GPUs: try 'lapwing run' instead.\n", stderr);
    return 2;
}
