#include "grader/similarity/similarity.h"

#include <string.h>

#include "grader/similarity/overview.h"
#include "grader/similarity/weights.h"

static int compare_slugs(const void *first, const void *second)
{
    return strcmp(((const struct similarity_entry *)first)->slug,
                  ((const struct similarity_entry *)second)->slug);
}

static GPtrArray *read_works(const struct problem_set *set, const GArray *entries)
{
    GPtrArray *works = g_ptr_array_new_with_free_func(work_free);
    works_add_public(works, set);
    g_autoptr(GArray) sorted = g_array_copy((GArray *)entries);
    g_array_sort(sorted, compare_slugs);
    for (unsigned i = 0; i < sorted->len; i++) {
        const struct similarity_entry *entry = &g_array_index(sorted, struct similarity_entry, i);
        if (entry->source)
            g_ptr_array_add(works, work_new(entry->name, entry->slug, entry->source));
    }
    return works;
}

struct similarity_report similarity_compare(const struct problem_set *set, const GArray *entries)
{
    g_autoptr(GPtrArray) works = read_works(set, entries);
    g_autoptr(GPtrArray) given = works_given(set);
    struct work *idioms = work_of_idioms();
    weights_start(works, given, idioms);
    struct matches matches = matches_find(works);

    struct similarity_report report = {
        .public_count = matches.publics->len,
        .pages = overview_pages(set, works, &matches, idioms != NULL),
    };
    for (unsigned i = 0; i < matches.groups->len; i++)
        report.pair_count += g_array_index(matches.groups, struct group, i).pairs->len;
    matches_clear(&matches);
    g_clear_pointer(&idioms, work_free);
    return report;
}

void similarity_report_clear(struct similarity_report *report)
{
    g_clear_pointer(&report->pages, g_hash_table_unref);
}
