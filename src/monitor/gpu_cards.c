#include "monitor/gpu_cards.h"

#include "record/recorder.h"

#include <stdlib.h>
#include <string.h>

enum {
    CARD_LIMIT = 256 /* With MIG instances. */
};

/* Under the NVML lock. */
static struct machine {
    bool scanned;
    uint32_t generation;
    struct lw_gpu_card *cards;
    size_t count;
    int error; /* The last that hid a card, or all of them. */
    bool unlike_cards;
} machine;

struct found_card {
    lw_nvml_device device;
    unsigned index;
    uint64_t address;
};

static int compare_addresses(const void *left, const void *right)
{
    const struct found_card *first = left;
    const struct found_card *second = right;
    if (first->address != second->address)
        return first->address < second->address ? -1 : 1;
    return first->index < second->index ? -1 : 1;
}

/* CUDA does not count the cards that a container or a job scheduler has closed to us. */
static size_t find_cards(struct found_card *found)
{
    unsigned total = 0;
    machine.error = lw_nvml.init ? lw_nvml.init() : LW_NVML_FUNCTION_NOT_FOUND;
    if (!machine.error)
        machine.error = LW_NVML(count, &total);
    size_t count = 0;
    for (unsigned index = 0; index < total && count < LW_GPU_LIMIT; index++) {
        lw_nvml_device device = NULL;
        int error = LW_NVML(device, index, &device);
        if (error && error != LW_NVML_NO_PERMISSION && error != LW_NVML_OPERATING_SYSTEM)
            machine.error = error;
        if (error)
            continue;
        struct lw_nvml_pci pci = {0};
        uint64_t address = LW_NVML(pci, device, &pci)
                               ? UINT64_MAX
                               : (uint64_t)pci.domain << 16 | pci.bus << 8 | pci.device;
        found[count++] = (struct found_card){device, index, address};
    }
    qsort(found, count, sizeof *found, compare_addresses);
    return count;
}

static void identify(struct lw_gpu_card *card)
{
    if (LW_NVML(uuid, card->device, card->uuid, sizeof card->uuid))
        card->uuid[0] = '\0';
    if (LW_NVML(name, card->device, card->name, sizeof card->name))
        card->name[0] = '\0';
    card->uuid[sizeof card->uuid - 1] = card->name[sizeof card->name - 1] = '\0';
}

static bool add_instances(const struct lw_gpu_card *card)
{
    unsigned mode = 0;
    unsigned pending = 0;
    unsigned slots = 0;
    if (LW_NVML(mig_mode, card->device, &mode, &pending) || mode != LW_NVML_MIG_ENABLE ||
        LW_NVML(mig_slots, card->device, &slots))
        return false;
    size_t before = machine.count;
    for (unsigned slot = 0; slot < slots && machine.count < CARD_LIMIT; slot++) {
        struct lw_gpu_card instance = *card;
        if (LW_NVML(mig_device, card->device, slot, &instance.device))
            continue;
        instance.is_instance = true;
        instance.slot = (int)slot;
        if (LW_NVML(gpu_instance, instance.device, &instance.gpu_instance) ||
            LW_NVML(compute_instance, instance.device, &instance.compute_instance))
            instance.gpu_instance = instance.compute_instance = UINT32_MAX;
        identify(&instance);
        machine.cards[machine.count++] = instance;
    }
    return machine.count > before;
}

/* NVML is never shut down, since the host may be using it. A forked child starts it again and
 * takes new handles. */
static void scan_machine(void)
{
    static struct lw_gpu_card cards[CARD_LIMIT];
    machine = (struct machine){true, lw_recorder_generation(), .cards = cards};
    struct found_card found[LW_GPU_LIMIT];
    size_t count = find_cards(found);
    char first_name[LW_NVML_TEXT_BYTES];
    for (unsigned ordinal = 0; ordinal < count && machine.count < CARD_LIMIT; ordinal++) {
        struct lw_gpu_card card = {
            .device = found[ordinal].device, .index = found[ordinal].index, .ordinal = ordinal};
        identify(&card);
        memcpy(card.card_uuid, card.uuid, sizeof card.uuid);
        if (ordinal == 0)
            memcpy(first_name, card.name, sizeof first_name);
        machine.unlike_cards |= strcmp(first_name, card.name) != 0;
        if (!add_instances(&card))
            machine.cards[machine.count++] = card;
    }
}

/* The one card whose UUID starts so, or its first instance. Null if none does, or several. */
static const struct lw_gpu_card *find_by_prefix(const char *prefix, size_t length, bool of_instance)
{
    const struct lw_gpu_card *match = NULL;
    for (const struct lw_gpu_card *card = machine.cards; card < machine.cards + machine.count;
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
static const struct lw_gpu_card *find_by_instance_ids(const char *entry, const char *slash)
{
    const struct lw_gpu_card *first = find_by_prefix(entry, (size_t)(slash - entry), false);
    char *end;
    unsigned long gpu_instance = strtoul(slash + 1, &end, 10);
    if (!first || *end != '/')
        return NULL;
    unsigned long compute_instance = strtoul(end + 1, NULL, 10);
    for (const struct lw_gpu_card *card = first;
         card < machine.cards + machine.count && card->ordinal == first->ordinal; card++)
        if (card->is_instance && card->gpu_instance == gpu_instance &&
            card->compute_instance == compute_instance)
            return card;
    return NULL;
}

/* Like CUDA, it ignores what follows the digits. */
static const struct lw_gpu_card *find_by_ordinal(const char *entry)
{
    char *end;
    long ordinal = strtol(entry, &end, 10);
    for (size_t i = 0; i < machine.count && end != entry; i++)
        if ((long)machine.cards[i].ordinal == ordinal)
            return &machine.cards[i];
    return NULL;
}

static const struct lw_gpu_card *find_entry(const char *entry, bool *by_ordinal)
{
    entry += strspn(entry, " \t");
    size_t length = strcspn(entry, ", \t\r\n");
    const char *slash = memchr(entry, '/', length);
    if (strncmp(entry, "GPU-", 4) == 0)
        return find_by_prefix(entry, length, false);
    if (strncmp(entry, "MIG-", 4) == 0)
        return slash ? find_by_instance_ids(entry + 4, slash) : find_by_prefix(entry, length, true);
    const struct lw_gpu_card *card = find_by_ordinal(entry);
    *by_ordinal |= card != NULL;
    return card;
}

/* An entry that names no GPU ends the list, and one that repeats another empties it. */
static void select_named(struct lw_gpu_list *list, const char *names)
{
    bool by_ordinal = false;
    list->why_none = "CUDA_VISIBLE_DEVICES names none of the GPUs";
    for (const char *entry = names; entry && list->count < LW_GPU_LIMIT;) {
        const struct lw_gpu_card *card = find_entry(entry, &by_ordinal);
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
    const char *order = getenv("CUDA_DEVICE_ORDER");
    list->order_is_guess =
        by_ordinal && machine.unlike_cards && !(order && strcmp(order, "PCI_BUS_ID") == 0);
}

static void select_visible(struct lw_gpu_list *list, const char *names)
{
    /* A container without a GPU often has the library, so these two are no fault. */
    if (machine.error != LW_NVML_DRIVER_NOT_LOADED && machine.error != LW_NVML_GPU_NOT_FOUND)
        list->fault = lw_nvml_reason(machine.error);
    if (!machine.count)
        list->why_none = lw_nvml_reason(machine.error ? machine.error : LW_NVML_GPU_NOT_FOUND);
    else if (names)
        select_named(list, names);
    else
        for (size_t i = 0; i < machine.count && i < LW_GPU_LIMIT; i++)
            list->cards[list->count++] = &machine.cards[i];
    if (list->count)
        list->why_none = NULL;
}

void lw_gpu_list_visible(struct lw_gpu_list *list)
{
    list->count = 0;
    list->fault = NULL;
    list->order_is_guess = false;
    const char *names = getenv("CUDA_VISIBLE_DEVICES");
    if (names && !*names) {
        list->why_none = "CUDA_VISIBLE_DEVICES is empty";
    } else if (!lw_nvml_load()) {
        list->why_none = lw_nvml_reason(LW_NVML_LIBRARY_NOT_FOUND);
    } else {
        lw_nvml_lock();
        if (!machine.scanned || machine.generation != lw_recorder_generation())
            scan_machine();
        select_visible(list, names);
        lw_nvml_unlock();
    }
}
