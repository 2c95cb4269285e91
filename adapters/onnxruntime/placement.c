#include "placement.h"

#include "provider.h"

#include "api/private.h"

#include <string.h>

#define RECORDING_KEY "session.record_ep_graph_assignment_info"

enum {
    FIRST_API = 24,
    MOST_PROVIDERS = 3, /* The one that was asked for, its follower and the CPU. */
    MOST_TYPES = 8
};

/* The texts are the session's. */
struct tally {
    struct share {
        const char *provider;
        size_t nodes;
    } shares[MOST_PROVIDERS];
    const char *types_on_cpu[MOST_TYPES + 1];
};

bool placement_request(OrtSessionOptions *session, const struct worker_settings *settings)
{
    return provider_named(settings->provider) == PROVIDER_CPU || ort_version < FIRST_API ||
           worker_setting_find(settings, WORKER_SETTING_SESSION, RECORDING_KEY) ||
           ort_ok(ort->AddSessionConfigEntry(session, RECORDING_KEY, "1"));
}

static void note_type(struct tally *tally, const char *type)
{
    size_t at = 0;
    while (at < MOST_TYPES && tally->types_on_cpu[at] && strcmp(tally->types_on_cpu[at], type) != 0)
        at++;
    tally->types_on_cpu[at] = type;
}

static bool add_subgraph(struct tally *tally, const OrtEpAssignedSubgraph *subgraph)
{
    const char *provider;
    const OrtEpAssignedNode *const *nodes;
    size_t count;
    if (!ort_ok(ort->EpAssignedSubgraph_GetEpName(subgraph, &provider)) ||
        !ort_ok(ort->EpAssignedSubgraph_GetNodes(subgraph, &nodes, &count)))
        return false;
    struct share *share = tally->shares;
    while (share < &tally->shares[MOST_PROVIDERS - 1] && share->provider &&
           strcmp(share->provider, provider) != 0)
        share++;
    *share = (struct share){provider, share->nodes + count};
    for (size_t i = 0; i < count && provider_named(provider) == PROVIDER_CPU; i++) {
        const char *type;
        if (!ort_ok(ort->EpAssignedNode_GetOperatorType(nodes[i], &type)))
            return false;
        note_type(tally, type);
    }
    return true;
}

/* Such as "12 on cuda, 2 on cpu (Shape, Gather)". */
static struct text describe(const struct tally *tally)
{
    struct text text = {0};
    for (size_t i = 0; i < MOST_PROVIDERS && tally->shares[i].provider; i++) {
        const struct share *share = &tally->shares[i];
        text_separate(&text, ", ");
        text_add(&text, "%zu on %s", share->nodes, provider_short_name(share->provider).bytes);
        if (provider_named(share->provider) != PROVIDER_CPU || !share->nodes)
            continue;
        for (size_t at = 0; at < MOST_TYPES && tally->types_on_cpu[at]; at++)
            text_add(&text, "%s%s", at ? ", " : " (", tally->types_on_cpu[at]);
        text_add(&text, "%s)", tally->types_on_cpu[MOST_TYPES] ? " and more" : "");
    }
    if (!text.length)
        text_add(&text, "none");
    return text;
}

static void warn_if_unused(const struct tally *tally, const struct worker_settings *settings)
{
    struct text wanted = provider_short_name(settings->provider), message = {0};
    for (size_t i = 0; i < MOST_PROVIDERS && tally->shares[i].provider; i++)
        if (strcmp(provider_short_name(tally->shares[i].provider).bytes, wanted.bytes) == 0)
            return;
    text_add(&message,
             "The provider %s took none of the model's nodes, so these are not its times. Nodes: "
             "%s.",
             wanted.bytes, describe(tally).bytes);
    lapwing_private_warn("provider_unused", message.bytes);
}

bool placement_record(const OrtSession *model, const struct worker_settings *settings)
{
    if (provider_named(settings->provider) == PROVIDER_CPU)
        return true;
    const struct worker_setting *own =
        worker_setting_find(settings, WORKER_SETTING_SESSION, RECORDING_KEY);
    if (own && strcmp(own->value, "1") != 0)
        return true;
    if (ort_version < FIRST_API) {
        lapwing_private_fact("nodes", "unknown: ONNX Runtime tells their providers from 1.24");
        return true;
    }
    const OrtEpAssignedSubgraph *const *subgraphs;
    size_t count = 0;
    struct tally tally = {0};
    bool ok = ort_ok(ort->Session_GetEpGraphAssignmentInfo(model, &subgraphs, &count));
    for (size_t i = 0; ok && i < count; i++)
        ok = add_subgraph(&tally, subgraphs[i]);
    if (!ok)
        return false;
    lapwing_private_fact("nodes", describe(&tally).bytes);
    warn_if_unused(&tally, settings);
    return true;
}
