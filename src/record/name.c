#include "record/name.h"

const lapwing_name *lapwing_name_get(const char *text)
{
    if (!text)
        lw_store_count(LW_INCIDENT_NULL_NAME);
    text = lw_name_or_null(text);
    return (const lapwing_name *)lw_stat_handle_or_merged(NULL, text, lw_hash_text(text));
}
