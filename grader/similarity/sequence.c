// A name counts by how far back in the run it last stood, as in Baker's parameterised matching. So
// `a = a + b` is like `x = x + y`, and unlike `x = y + z`. Passages are chosen as in Wise's greedy
// string tiling. No run reaches from one function into the next, so their order does not matter.
#include "grader/similarity/sequence.h"

// With how many of its repeats in the other file a run is tried. It keeps tiling linear.
enum { MAX_REPEATS = 8 };

GArray *grams_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint64_t));
}

static int compare_grams(const void *first, const void *second)
{
    uint64_t left = *(const uint64_t *)first, right = *(const uint64_t *)second;
    return (left > right) - (left < right);
}

void grams_sort(GArray *grams)
{
    g_array_sort(grams, compare_grams);
}

static unsigned first_from(const GArray *grams, uint64_t hash)
{
    unsigned low = 0, high = grams->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (gram_hash(gram_at(grams, middle)) < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct range grams_find(const GArray *grams, uint64_t hash)
{
    return (struct range){first_from(grams, hash), first_from(grams, hash + 1)};
}

static uint64_t hash_run(const struct symbol *run, unsigned length, bool tells_types)
{
    uint64_t hash = length;
    for (unsigned i = 0; i < length; i++) {
        uint64_t value = (uint64_t)run[i].value << 8;
        if (run[i].kind == SYMBOL_NAME) {
            unsigned back = 1;
            while (back <= i &&
                   (run[i - back].value != run[i].value || run[i - back].kind != SYMBOL_NAME))
                back++;
            value = back <= i ? back + 1 : 1;
        } else if (run[i].kind == SYMBOL_INTEGER_TYPE && !tells_types) {
            value = UINT8_MAX;
        }
        hash = (hash ^ value) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    return gram_hash(hash);
}

struct sequence sequence_new(GArray *symbols, unsigned run)
{
    struct sequence sequence = {symbols, run, grams_new(), g_new0(float, symbols->len),
                                .is_given = g_new0(bool, symbols->len)};
    for (unsigned start = 0; start + run <= symbols->len; start++) {
        const struct symbol *first = sequence_at(&sequence, start);
        if (first[run - 1].place < run - 1)
            continue;
        uint64_t gram = gram_new(hash_run(first, run, true), start);
        g_array_append_val(sequence.grams, gram);
    }
    grams_sort(sequence.grams);
    return sequence;
}

void sequence_clear(struct sequence *sequence)
{
    g_array_unref(sequence->symbols);
    g_array_unref(sequence->grams);
    g_free(sequence->weights);
    g_free(sequence->is_given);
}

GArray *sequence_contexts(const struct sequence *sequence, unsigned length)
{
    GArray *contexts = grams_new();
    for (unsigned i = 0; i < sequence->symbols->len; i++) {
        const struct symbol *last = sequence_at(sequence, i);
        unsigned before = MIN(last->place, length - 1);
        uint64_t gram = gram_new(hash_run(last - before, before + 1, false), i);
        g_array_append_val(contexts, gram);
    }
    grams_sort(contexts);
    return contexts;
}

// For each start of a run in `ours`, some of the grams in `theirs` that are like it.
static struct range *find_partners(const GArray *ours, const GArray *theirs, unsigned length)
{
    struct range *partners = g_new0(struct range, length);
    struct range same = {0, 0};
    for (unsigned i = 0, repeat = 0; i < ours->len; i++, repeat++) {
        uint64_t hash = gram_hash(gram_at(ours, i));
        if (i == 0 || hash != gram_hash(gram_at(ours, i - 1))) {
            repeat = 0;
            same.first = same.end;
            while (same.first < theirs->len && gram_hash(gram_at(theirs, same.first)) < hash)
                same.first++;
            same.end = same.first;
            while (same.end < theirs->len && gram_hash(gram_at(theirs, same.end)) == hash)
                same.end++;
        }
        unsigned count = same.end - same.first, tried = MIN(count, MAX_REPEATS);
        unsigned skipped = MIN(repeat - MIN(repeat, MAX_REPEATS / 2), count - tried);
        partners[gram_number(gram_at(ours, i))] =
            (struct range){same.first + skipped, same.first + skipped + tried};
    }
    return partners;
}

// Joins like runs that follow each other in both. The results may overlap.
static GArray *find_stretches(const struct sequence *first, const struct sequence *second)
{
    unsigned length = first->symbols->len;
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(struct passage));
    struct range *partners = find_partners(first->grams, second->grams, length);
    // For each shift of one against the other, how many stretches there were with its latest.
    unsigned *latest = g_new0(unsigned, length + second->symbols->len);
    for (unsigned i = 0; i < length; i++) {
        for (unsigned partner = partners[i].first; partner < partners[i].end; partner++) {
            unsigned j = gram_number(gram_at(second->grams, partner));
            unsigned *count = &latest[length + j - i];
            struct passage *last =
                *count ? &g_array_index(stretches, struct passage, *count - 1) : NULL;
            if (last && last->start[0] + last->length + 1U == i + first->run) {
                last->length++;
            } else {
                struct passage stretch = {{i, j}, first->run};
                *count = g_array_append_val(stretches, stretch)->len;
            }
        }
    }
    g_free(partners);
    g_free(latest);
    return stretches;
}

static int compare_lengths(const void *first, const void *second)
{
    return ((const struct passage *)second)->length - ((const struct passage *)first)->length;
}

GArray *sequences_tile(const struct sequence *first, const struct sequence *second)
{
    GArray *passages = g_array_new(FALSE, FALSE, sizeof(struct passage));
    if (first->symbols->len == 0 || second->symbols->len == 0)
        return passages;
    g_autoptr(GArray) stretches = find_stretches(first, second);
    g_array_sort(stretches, compare_lengths);
    bool *first_taken = g_new0(bool, first->symbols->len + 1);
    bool *second_taken = g_new0(bool, second->symbols->len + 1);
    for (unsigned i = 0; i < stretches->len; i++) {
        struct passage stretch = g_array_index(stretches, struct passage, i);
        bool *left = first_taken + stretch.start[0], *right = second_taken + stretch.start[1];
        for (unsigned start = 0, end = 0; start < stretch.length; start = ++end) {
            while (end < stretch.length && !left[end] && !right[end])
                end++;
            if (end - start < first->run)
                continue;
            struct passage passage = {{stretch.start[0] + start, stretch.start[1] + start},
                                      end - start};
            g_array_append_val(passages, passage);
            for (unsigned j = start; j < end; j++)
                left[j] = right[j] = true;
        }
    }
    g_free(first_taken);
    g_free(second_taken);
    return passages;
}
