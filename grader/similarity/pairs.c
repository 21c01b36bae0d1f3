// Pairs are weighed twice. The first time shows which works follow another; the second is without
// what the rest of the class has too.
#include "grader/similarity/pairs.h"

#include <math.h>

#include "grader/similarity/candidates.h"
#include "grader/similarity/weights.h"

// The less of a file matches, the more unusual that must be. These were set on
// tests/similarity/tuning/, and are measured on held_out/: see docs/copying.md.
static const struct rule {
    double marked, tokens, evidence;
    unsigned shortest_passage; // long files share many short ones by chance
    enum likeness likeness;
} rules[] = {
    {0.98, 200, 0, 0, ALIKE_THROUGHOUT},
    {0.90, 200, 25, 0, ALIKE_THROUGHOUT},
    {0.70, 150, 55, 0, ALIKE_THROUGHOUT},
    {0, 150, 80, 40, ALIKE_IN_PART},
};
static const double marked_with_words = 0.9, least_words = 15;
static const double marked_to_follow = 0.8;

struct amount {
    double weight, count; // the count is of what was not given
};

struct overlap {
    struct amount shared; // the lesser of the two sides
    double marked[2];
};

static void add_amount(struct amount *amount, const struct sequence *sequence, unsigned first,
                       unsigned length)
{
    for (unsigned i = first; i < first + length; i++) {
        amount->weight += sequence->weights[i];
        amount->count += !sequence->is_given[i];
    }
}

static struct overlap measure(const struct pair *pair, enum part part, unsigned shortest_passage)
{
    struct overlap overlap = {.shared = {INFINITY, INFINITY}};
    for (unsigned side = 0; side < 2; side++) {
        const struct sequence *sequence = &pair->works[side]->parts[part];
        struct amount shared = {0, 0};
        for (unsigned i = 0; i < pair->passages[part]->len; i++) {
            struct passage passage = g_array_index(pair->passages[part], struct passage, i);
            if (passage.length >= shortest_passage)
                add_amount(&shared, sequence, passage.start[side], passage.length);
        }
        overlap.marked[side] = shared.count / MAX(sequence->own_count, 1);
        overlap.shared.weight = MIN(overlap.shared.weight, shared.weight);
        overlap.shared.count = MIN(overlap.shared.count, shared.count);
    }
    return overlap;
}

// The larger part counts, so that what is added for show hides nothing.
static double larger_part(struct overlap overlap)
{
    return MAX(overlap.marked[0], overlap.marked[1]);
}

static enum likeness judge(const struct pair *pair, struct overlap code, double chance)
{
    for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        struct overlap counted =
            rule->shortest_passage ? measure(pair, CODE, rule->shortest_passage) : code;
        if (larger_part(counted) >= rule->marked && counted.shared.count >= rule->tokens &&
            counted.shared.weight >= rule->evidence + chance)
            return rule->likeness;
    }
    struct overlap words = measure(pair, WORDS, 0);
    return MIN(code.marked[0], code.marked[1]) >= marked_with_words &&
                   larger_part(words) >= marked_with_words && words.shared.weight >= least_words
               ? ALIKE_IN_COMMENTS
               : UNLIKE;
}

static void weigh(struct pair *pair, double chance)
{
    struct overlap code = measure(pair, CODE, 0);
    pair->evidence = code.shared.weight;
    pair->marked[0] = code.marked[0];
    pair->marked[1] = code.marked[1];
    pair->likeness = judge(pair, code, chance);
}

static void pair_clear(void *data)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        g_array_unref(((struct pair *)data)->passages[part]);
}

static GArray *weigh_candidates(const GPtrArray *works)
{
    g_autoptr(GArray) candidates = candidates_find(works);
    // Twice as many files make a coincidence twice as likely, and a weight of 1 is about a bit.
    double chance = log2(works->len + 1);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct pair));
    g_array_set_clear_func(pairs, pair_clear);
    for (unsigned i = 0; i < candidates->len; i++) {
        const unsigned *index = &g_array_index(candidates, unsigned, 2 * i);
        struct work *earlier = works->pdata[index[0]], *later = works->pdata[index[1]];
        struct pair pair = {.index = {index[0], index[1]}, .works = {earlier, later}};
        for (enum part part = 0; part < PART_COUNT; part++)
            pair.passages[part] = sequences_tile(&earlier->parts[part], &later->parts[part]);
        weigh(&pair, chance);
        later->follows |= pair.likeness != UNLIKE && pair.marked[1] >= marked_to_follow;
        g_array_append_val(pairs, pair);
    }
    weights_discount(works);
    for (unsigned i = 0; i < pairs->len; i++)
        weigh(&g_array_index(pairs, struct pair, i), chance);
    return pairs;
}

static int compare_closeness(const void *first, const void *second)
{
    const struct pair *left = first, *right = second;
    if (left->likeness != right->likeness)
        return (int)right->likeness - (int)left->likeness;
    return (left->evidence < right->evidence) - (left->evidence > right->evidence);
}

static unsigned find_root(unsigned *parents, unsigned index)
{
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

static void group_clear(void *group)
{
    g_ptr_array_unref(((struct group *)group)->pairs);
}

// Kruskal's spanning forest: a ring of 300 has 299 pairs to look at, and not 44,850.
static GArray *make_groups(const GPtrArray *pairs, unsigned work_count)
{
    unsigned *parents = g_new0(unsigned, work_count + 1);
    for (unsigned i = 0; i < work_count; i++)
        parents[i] = i;
    g_autoptr(GPtrArray) links = g_ptr_array_new();
    for (unsigned i = 0; i < pairs->len; i++) {
        const struct pair *pair = pairs->pdata[i];
        unsigned first = find_root(parents, pair->index[0]);
        unsigned second = find_root(parents, pair->index[1]);
        parents[second] = first;
        if (first != second)
            g_ptr_array_add(links, pairs->pdata[i]);
    }

    GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct group));
    g_array_set_clear_func(groups, group_clear);
    unsigned *numbers = g_new0(unsigned, work_count + 1); // of each root's group, from 1
    for (unsigned i = 0; i < links->len; i++) {
        unsigned *number = &numbers[find_root(parents, ((struct pair *)links->pdata[i])->index[0])];
        if (*number == 0)
            *number = g_array_append_val(groups, ((struct group){1, g_ptr_array_new()}))->len;
        struct group *group = &g_array_index(groups, struct group, *number - 1);
        group->size++;
        g_ptr_array_add(group->pairs, links->pdata[i]);
    }
    g_free(parents);
    g_free(numbers);
    return groups;
}

struct matches matches_find(const GPtrArray *works)
{
    struct matches matches = {weigh_candidates(works), .publics = g_ptr_array_new()};
    g_array_sort(matches.pairs, compare_closeness);
    g_autoptr(GPtrArray) among_students = g_ptr_array_new();
    g_autoptr(GHashTable) like_public = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < matches.pairs->len; i++) {
        struct pair *pair = &g_array_index(matches.pairs, struct pair, i);
        if (pair->likeness == UNLIKE)
            break;
        if (!pair->works[0]->is_public)
            g_ptr_array_add(among_students, pair);
        else if (g_hash_table_add(like_public, (void *)pair->works[1]))
            g_ptr_array_add(matches.publics, pair);
    }
    matches.groups = make_groups(among_students, works->len);
    return matches;
}

void matches_clear(struct matches *matches)
{
    g_ptr_array_unref(matches->publics);
    g_array_unref(matches->groups);
    g_array_unref(matches->pairs);
}
