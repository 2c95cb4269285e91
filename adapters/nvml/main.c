/* Runs NVIDIA's management library for a process that reads GPUs. */
#include "monitor/nvml_server.h"

int main(void)
{
    lw_os_server_main(lw_nvml_serve);
    fputs("Lapwing starts this program to read GPUs: try 'lapwing run' instead.\n", stderr);
    return 2;
}
