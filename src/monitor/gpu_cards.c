#include "monitor/gpu_cards.h"

#include <stdlib.h>
#include <string.h>

/* The one card whose UUID starts so, or its first instance. Null if none does, or several. */
static const struct lw_gpu_card *find_by_prefix(const struct lw_nvml_machine *machine,
                                                const char *prefix, size_t length, bool of_instance)
{
    const struct lw_gpu_card *match = NULL;
    for (const struct lw_gpu_card *card = machine->cards; card < machine->cards + machine->count;
         card++) {
        if (strncmp(of_instance ? card->uuid : card->card_uuid, prefix, length) != 0)
            continue;
        if (match && (of_instance || match->ordinal != card->ordinal))
            return NULL;
        if (!match)
            match = card;
    }
    return match;
}

/* GPU-uuid/instance/instance, as drivers before R470 name a MIG instance after "MIG-". */
static const struct lw_gpu_card *find_by_instance_ids(const struct lw_nvml_machine *machine,
                                                      const char *entry, const char *slash)
{
    const struct lw_gpu_card *first =
        find_by_prefix(machine, entry, (size_t)(slash - entry), false);
    char *end;
    unsigned long gpu_instance = strtoul(slash + 1, &end, 10);
    if (!first || *end != '/')
        return NULL;
    unsigned long compute_instance = strtoul(end + 1, NULL, 10);
    for (const struct lw_gpu_card *card = first;
         card < machine->cards + machine->count && card->ordinal == first->ordinal; card++)
        if (lw_gpu_is_instance(card) && card->gpu_instance == gpu_instance &&
            card->compute_instance == compute_instance)
            return card;
    return NULL;
}

static bool wants_pci_order(void)
{
    const char *order = getenv("CUDA_DEVICE_ORDER");
    return order && strcmp(order, "PCI_BUS_ID") == 0;
}

static bool goes_by_cuda_order(const struct lw_nvml_machine *machine)
{
    for (size_t i = 0; i < machine->count; i++)
        if (machine->cards[i].cuda_ordinal < 0)
            return false;
    return !wants_pci_order();
}

/* A card, or its first instance. */
static const struct lw_gpu_card *card_numbered(const struct lw_nvml_machine *machine, long ordinal)
{
    bool by_cuda = goes_by_cuda_order(machine);
    for (const struct lw_gpu_card *card = machine->cards; card < machine->cards + machine->count;
         card++)
        if ((by_cuda ? card->cuda_ordinal : (long)card->ordinal) == ordinal)
            return card;
    return NULL;
}

/* Like CUDA, it ignores what follows the digits. */
static const struct lw_gpu_card *find_by_ordinal(const struct lw_nvml_machine *machine,
                                                 const char *entry)
{
    char *end;
    long ordinal = strtol(entry, &end, 10);
    return end == entry ? NULL : card_numbered(machine, ordinal);
}

static const struct lw_gpu_card *find_entry(const struct lw_nvml_machine *machine,
                                            const char *entry, bool *by_ordinal)
{
    entry += strspn(entry, " \t");
    size_t length = strcspn(entry, ", \t\r\n");
    const char *slash = memchr(entry, '/', length);
    if (strncmp(entry, "GPU-", 4) == 0)
        return find_by_prefix(machine, entry, length, false);
    if (strncmp(entry, "MIG-", 4) == 0)
        return slash ? find_by_instance_ids(machine, entry + 4, slash)
                     : find_by_prefix(machine, entry, length, true);
    const struct lw_gpu_card *card = find_by_ordinal(machine, entry);
    *by_ordinal |= card != NULL;
    return card;
}

/* An entry that names no GPU ends the list, and one that repeats another empties it. */
static void select_named(const struct lw_nvml_machine *machine, struct lw_gpu_list *list,
                         const char *names)
{
    bool by_ordinal = false;
    list->why_none = "CUDA_VISIBLE_DEVICES names none of the GPUs";
    for (const char *entry = names; entry && list->count < LW_GPU_LIMIT;) {
        const struct lw_gpu_card *card = find_entry(machine, entry, &by_ordinal);
        if (!card)
            break;
        for (size_t i = 0; i < list->count; i++)
            if (list->cards[i] == card) {
                list->count = 0;
                list->why_none = "CUDA_VISIBLE_DEVICES names a GPU twice, so CUDA shows none";
                return;
            }
        list->cards[list->count++] = card;
        entry = strchr(entry, ',');
        entry = entry ? entry + 1 : NULL;
    }
    list->order_is_guess = by_ordinal && lw_gpu_cards_differ(machine->cards, machine->count) &&
                           !wants_pci_order() && !goes_by_cuda_order(machine);
}

static void select_all(const struct lw_nvml_machine *machine, struct lw_gpu_list *list)
{
    bool by_cuda = goes_by_cuda_order(machine);
    for (size_t i = 0; i < machine->count && i < LW_GPU_LIMIT; i++) {
        const struct lw_gpu_card *card =
            by_cuda ? card_numbered(machine, (long)i) : &machine->cards[i];
        if (card)
            list->cards[list->count++] = card;
    }
}

/* CUDA shows no whole card beside a MIG instance. */
static void hide_whole_cards(struct lw_gpu_list *list)
{
    size_t instances = 0;
    for (size_t i = 0; i < list->count; i++)
        if (lw_gpu_is_instance(list->cards[i]))
            list->cards[instances++] = list->cards[i];
    if (instances)
        list->count = instances;
}

static void select_visible(const struct lw_nvml_machine *machine, struct lw_gpu_list *list,
                           const char *names)
{
    /* A container without a GPU often has the library, so these are no fault. */
    if (machine->error != LW_NVML_LIBRARY_NOT_FOUND &&
        machine->error != LW_NVML_DRIVER_NOT_LOADED && machine->error != LW_NVML_GPU_NOT_FOUND)
        list->fault = lw_nvml_reason(machine->error);
    if (!machine->count)
        list->why_none = lw_nvml_reason(machine->error ? machine->error : LW_NVML_GPU_NOT_FOUND);
    else if (names)
        select_named(machine, list, names);
    else
        select_all(machine, list);
    hide_whole_cards(list);
    if (list->count)
        list->why_none = NULL;
}

void lw_gpu_list_visible(struct lw_gpu_list *list, bool in_any_order, int64_t patience_ns)
{
    list->count = 0;
    list->error = 0;
    list->fault = NULL;
    list->order_is_guess = false;
    const char *names = getenv("CUDA_VISIBLE_DEVICES");
    if (names && !*names) {
        list->why_none = "CUDA_VISIBLE_DEVICES is empty";
        return;
    }
    const struct lw_nvml_machine *machine = NULL;
    bool needs_order = (names || !in_any_order) && !wants_pci_order();
    list->error = lw_nvml_machine(needs_order, patience_ns, &machine);
    if (list->error)
        list->why_none = lw_nvml_reason(list->error);
    else
        select_visible(machine, list, names);
}
