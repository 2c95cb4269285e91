#include "monitor/nvml_server.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64,
    PROCESS_LIMIT = 1 << 16,
    WIDEST_PROCESS_BYTES = 32 /* As the first R535 drivers write them. */
};

struct server {
    int error; /* The last that hid a card, or all of them. */
    size_t count;
    struct lw_gpu_card cards[LW_NVML_CARD_LIMIT];
    lw_nvml_device devices[LW_NVML_CARD_LIMIT];
    struct lw_nvml_figures figures[LW_GPU_LIMIT];
    struct lw_nvml_holder *holders;
    size_t holder_count;
};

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
static size_t find_cards(struct server *server, struct found_card *found)
{
    unsigned total = 0;
    if (!lw_nvml_load())
        server->error = LW_NVML_LIBRARY_NOT_FOUND;
    else
        server->error = lw_nvml.init ? lw_nvml.init() : LW_NVML_FUNCTION_NOT_FOUND;
    if (!server->error)
        server->error = LW_NVML(count, &total);
    size_t count = 0;
    for (unsigned index = 0; index < total && count < LW_GPU_LIMIT; index++) {
        lw_nvml_device device = NULL;
        int error = LW_NVML(device, index, &device);
        if (error && error != LW_NVML_NO_PERMISSION && error != LW_NVML_OPERATING_SYSTEM)
            server->error = error;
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

static void identify(struct lw_gpu_card *card, lw_nvml_device device)
{
    if (LW_NVML(uuid, device, card->uuid, sizeof card->uuid))
        card->uuid[0] = '\0';
    if (LW_NVML(name, device, card->name, sizeof card->name))
        card->name[0] = '\0';
}

static void add_card(struct server *server, const struct lw_gpu_card *card, lw_nvml_device device)
{
    if (server->count == LW_NVML_CARD_LIMIT)
        return;
    server->devices[server->count] = device;
    server->cards[server->count++] = *card;
}

static bool add_instances(struct server *server, const struct lw_gpu_card *card,
                          lw_nvml_device whole)
{
    unsigned mode = 0;
    unsigned pending = 0;
    unsigned slots = 0;
    if (LW_NVML(mig_mode, whole, &mode, &pending) || mode != LW_NVML_MIG_ENABLE ||
        LW_NVML(mig_slots, whole, &slots))
        return false;
    size_t before = server->count;
    for (unsigned slot = 0; slot < slots; slot++) {
        struct lw_gpu_card instance = *card;
        lw_nvml_device device = NULL;
        if (LW_NVML(mig_device, whole, slot, &device))
            continue;
        instance.place.slot = (int)slot;
        if (LW_NVML(gpu_instance, device, &instance.gpu_instance) ||
            LW_NVML(compute_instance, device, &instance.compute_instance))
            instance.gpu_instance = instance.compute_instance = UINT32_MAX;
        identify(&instance, device);
        add_card(server, &instance, device);
    }
    return server->count > before;
}

/* NVML is never shut down, since a server that is a thread may share it with the host. */
static void scan_machine(struct server *server)
{
    struct found_card found[LW_GPU_LIMIT];
    size_t count = find_cards(server, found);
    for (unsigned ordinal = 0; ordinal < count; ordinal++) {
        struct lw_gpu_card card = {
            .place = {found[ordinal].index, -1}, .ordinal = ordinal, .cuda_ordinal = -1};
        identify(&card, found[ordinal].device);
        memcpy(card.card_uuid, card.uuid, sizeof card.uuid);
        memcpy(card.card_name, card.name, sizeof card.name);
        if (!add_instances(server, &card, found[ordinal].device))
            add_card(server, &card, found[ordinal].device);
    }
}

static void read_state(lw_nvml_device device, struct lw_nvml_figures *figures)
{
    figures->memory.version = LW_NVML_MEMORY_V2;
    figures->reserved_error = LW_NVML(memory_v2, device, &figures->memory);
    if (figures->reserved_error) {
        struct lw_nvml_memory_v1 older = {0};
        figures->memory_error = LW_NVML(memory_v1, device, &older);
        figures->memory = (struct lw_nvml_memory_v2){0, older.total, 0, older.free, older.used};
    }
    figures->utilization_error = LW_NVML(utilization, device, &figures->percent);
    figures->power_error = LW_NVML(milliwatts, device, &figures->milliwatts);
}

/* The caller frees `*items`, even after an error. */
static int list_processes(const struct lw_nvml_process_list *list, lw_nvml_device device,
                          char **items, unsigned *count)
{
    int error = list->read ? LW_NVML_INSUFFICIENT_SIZE : LW_NVML_FUNCTION_NOT_FOUND;
    for (unsigned capacity = FIRST_CAPACITY;
         error == LW_NVML_INSUFFICIENT_SIZE && capacity <= PROCESS_LIMIT; capacity *= 4) {
        free(*items);
        *items = calloc(capacity, WIDEST_PROCESS_BYTES);
        if (!*items)
            break;
        *count = capacity;
        error = list->read(device, count, *items);
    }
    return error;
}

static int add_holders(struct server *server, uint32_t position, const char *items,
                       size_t item_bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct lw_nvml_process_v1 *process = (const void *)(items + i * item_bytes);
        struct lw_nvml_holder *holder = LW_PUSH(server->holders, server->holder_count);
        if (!holder)
            return LW_NVML_NO_ROOM;
        *holder = (struct lw_nvml_holder){position, process->pid, process->bytes};
    }
    return 0;
}

/* Only the compute list must be there. */
static int read_holders(struct server *server, uint32_t position, lw_nvml_device device)
{
    for (size_t kind = 0; kind < LW_NVML_PROCESS_LISTS; kind++) {
        const struct lw_nvml_process_list *list = &lw_nvml.processes[kind];
        char *items = NULL;
        unsigned count = 0;
        int error = list_processes(list, device, &items, &count);
        if (!error)
            error = add_holders(server, position, items, list->item_bytes, count);
        free(items);
        if (error && kind == 0)
            return error;
    }
    return 0;
}

static void read_queries(struct server *server, const struct lw_nvml_request *request,
                         unsigned queries)
{
    for (uint32_t i = 0; i < request->count; i++) {
        size_t at = 0;
        while (at < server->count &&
               memcmp(&server->cards[at].place, &request->places[i], sizeof *request->places) != 0)
            at++;
        struct lw_nvml_figures *figures = &server->figures[i];
        if (at == server->count) {
            *figures = lw_nvml_no_figures(server->error ? server->error : LW_NVML_GPU_NOT_FOUND);
            continue;
        }
        if (queries & LW_NVML_STATE)
            read_state(server->devices[at], figures);
        if (queries & LW_NVML_HOLDERS)
            figures->holders_error = read_holders(server, i, server->devices[at]);
        if (queries & LW_NVML_ENERGY)
            figures->energy_error =
                LW_NVML(millijoules, server->devices[at], &figures->millijoules);
    }
}

static bool send_figures(struct server *server, const struct lw_nvml_request *request,
                         const struct lw_os_link *link)
{
    size_t bytes = request->count * sizeof *server->figures;
    memset(server->figures, 0, bytes);
    server->holder_count = 0;
    int64_t began_ns = lw_os_monotonic_ns();
    read_queries(server, request, request->queries & ~(unsigned)LW_NVML_ENERGY);
    int64_t cost_ns = lw_os_monotonic_ns() - began_ns;
    read_queries(server, request, request->queries & LW_NVML_ENERGY);
    size_t holder_bytes = server->holder_count * sizeof *server->holders;
    struct lw_nvml_reply reply = {LW_NVML_PROTOCOL, 0, bytes + holder_bytes, lw_os_monotonic_ns(),
                                  cost_ns};
    return lw_os_link_send(link, &reply, sizeof reply) &&
           lw_os_link_send(link, server->figures, bytes) &&
           lw_os_link_send(link, server->holders, holder_bytes);
}

static bool send_cards(struct server *server, lw_nvml_order_finder *find_order,
                       const struct lw_os_link *link)
{
    if (find_order && lw_gpu_cards_differ(server->cards, server->count))
        find_order(server->cards, server->count);
    struct lw_nvml_reply reply = {LW_NVML_PROTOCOL, server->error,
                                  server->count * sizeof *server->cards, lw_os_monotonic_ns(), 0};
    return lw_os_link_send(link, &reply, sizeof reply) &&
           lw_os_link_send(link, server->cards, reply.bytes);
}

static bool answer(struct server *server, lw_nvml_order_finder *find_order,
                   const struct lw_os_link *link)
{
    struct lw_nvml_request request;
    if (lw_os_link_receive(link, &request, sizeof request) != sizeof request ||
        request.count > LW_GPU_LIMIT)
        return false;
    if (request.queries & LW_NVML_CARDS)
        return send_cards(server, request.queries & LW_NVML_CUDA_ORDER ? find_order : NULL, link);
    return send_figures(server, &request, link);
}

void lw_nvml_serve(const struct lw_os_link *link, lw_nvml_order_finder *find_order)
{
    struct server *server = calloc(1, sizeof *server);
    if (!server)
        return;
    scan_machine(server);
    while (answer(server, find_order, link)) {
    }
    free(server->holders);
    free(server);
}
