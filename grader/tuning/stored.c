#include "grader/tuning/stored.h"

#include "grader/compile/cache.h"

enum { FORMAT = 1 };

json_t *stored_fetch(const char *key)
{
    g_autofree char *text = cache_fetch(key, NULL);
    json_auto_t *object = text ? json_loads(text, 0, NULL) : NULL;
    return json_integer_value(json_object_get(object, "format")) == FORMAT ? json_incref(object)
                                                                           : NULL;
}

void stored_keep(const char *key, json_t *object)
{
    json_object_set_new(object, "format", json_integer(FORMAT));
    g_autofree char *text = json_dumps(object, JSON_COMPACT);
    if (text)
        cache_store(key, NULL, text);
    json_decref(object);
}

json_t *summary_to_json(struct profile_summary summary)
{
    return json_pack("{sf sf sf}", "estimated_us", summary.microseconds, "full_card_us",
                     summary.on_full_card, "work", summary.work);
}

bool summary_from_json(json_t *object, struct profile_summary *summary)
{
    struct profile_summary read = {0};
    if (json_unpack(object, "{sF sF sF}", "estimated_us", &read.microseconds, "full_card_us",
                    &read.on_full_card, "work", &read.work) != 0 ||
        read.microseconds <= 0 || read.on_full_card < 0)
        return false;
    *summary = read;
    return true;
}
