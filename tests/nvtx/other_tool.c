/* Somebody else's NVTX tool, which answers 42 to every nvtxRangePushA. */
#include <nvtx3/nvToolsExt.h>

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

static int push(const char *name)
{
    (void)name;
    return 42;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, NULL);
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    return 1;
}
