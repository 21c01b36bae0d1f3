#include "grader/similarity/weights.h"

#include <math.h>

// A symbol is judged as the last of this many.
enum { CONTEXT = 6 };

// So long a stretch that most submissions have, and at least so many, was handed out in some way.
enum { HANDED_OUT_LENGTH = 80, HANDED_OUT_HOLDERS = 4 };

// What at most this part of the other students write has its full weight.
static const double rare = 0.02;

static void add_hashes(GArray *all, const GArray *grams)
{
    for (unsigned i = 0; i < grams->len; i++) {
        uint64_t hash = gram_hash(gram_at(grams, i));
        if (i == 0 || hash != gram_hash(gram_at(grams, i - 1)))
            g_array_append_val(all, (uint64_t){gram_new(hash, 0)});
    }
}

static void add_contexts(GArray *all, const struct sequence *sequence)
{
    g_autoptr(GArray) contexts = sequence_contexts(sequence, CONTEXT);
    add_hashes(all, contexts);
}

static unsigned count_like(const GArray *grams, uint64_t gram)
{
    struct range range = grams_find(grams, gram_hash(gram));
    return range.end - range.first;
}

static void start_sequence(struct sequence *sequence, const GArray *given_runs,
                           const GArray *expected)
{
    for (unsigned i = 0; i < sequence->grams->len; i++) {
        uint64_t gram = gram_at(sequence->grams, i);
        bool is_given = count_like(given_runs, gram) > 0;
        for (unsigned j = 0; j < sequence->run; j++) {
            sequence->is_given[gram_number(gram) + j] |= is_given;
            sequence->weights[gram_number(gram) + j] = 1;
        }
    }
    // A declaration that is shorter than a run can match nothing, so it must not count as unlike.
    for (unsigned i = 0; i < sequence->symbols->len; i++) {
        sequence->is_given[i] |= sequence->weights[i] == 0;
        sequence->own_count += !sequence->is_given[i];
    }
    g_autoptr(GArray) contexts = sequence_contexts(sequence, CONTEXT);
    for (unsigned i = 0; i < contexts->len; i++) {
        uint64_t gram = gram_at(contexts, i);
        float *weight = &sequence->weights[gram_number(gram)];
        if (sequence->is_given[gram_number(gram)] || count_like(expected, gram) > 0)
            *weight = 0;
        else // The same lines for red, green and blue are one choice, and so is a table.
            *weight /= (float)count_like(contexts, gram);
    }
}

void weights_start(const GPtrArray *works, const GPtrArray *given, const struct work *idioms)
{
    for (enum part part = 0; part < PART_COUNT; part++) {
        g_autoptr(GArray) given_runs = grams_new();
        g_autoptr(GArray) expected = grams_new();
        for (unsigned i = 0; i < given->len; i++) {
            const struct sequence *sequence = &((struct work *)given->pdata[i])->parts[part];
            add_hashes(given_runs, sequence->grams);
            add_contexts(expected, sequence);
        }
        if (idioms)
            add_contexts(expected, &idioms->parts[part]);
        grams_sort(given_runs);
        grams_sort(expected);
        for (unsigned i = 0; i < works->len; i++)
            start_sequence(&((struct work *)works->pdata[i])->parts[part], given_runs, expected);
    }
}

// As the information in a choice that so many made. Two of them may be the pair itself.
static double code_factor(unsigned holders, unsigned voters)
{
    return holders <= 2 ? 1 : MIN(log((holders - 2.0) / voters) / log(rare), 1);
}

// Otherwise it would make any two files that have it look more alike than they are.
static void find_handed_out(struct sequence *code, const bool *is_in_most)
{
    for (unsigned start = 0, end = 0; start < code->symbols->len; start = ++end) {
        while (end < code->symbols->len && is_in_most[end])
            end++;
        for (unsigned i = start; i < end && end - start >= HANDED_OUT_LENGTH; i++) {
            code->own_count -= !code->is_given[i];
            code->is_given[i] = true;
            code->weights[i] = 0;
        }
    }
}

static bool is_voter(const struct work *work)
{
    return !work->is_public && !work->follows;
}

static void discount_part(const GPtrArray *works, enum part part)
{
    g_autoptr(GArray) votes = grams_new();
    unsigned voters = 0;
    for (unsigned i = 0; i < works->len; i++) {
        const struct work *work = works->pdata[i];
        if (is_voter(work))
            add_contexts(votes, &work->parts[part]);
        voters += is_voter(work);
    }
    grams_sort(votes);
    for (unsigned i = 0; i < works->len; i++) {
        struct work *work = works->pdata[i];
        // Our own comments are ours, however many have them.
        if (part == WORDS && work->is_public)
            continue;
        g_autoptr(GArray) contexts = sequence_contexts(&work->parts[part], CONTEXT);
        bool *is_in_most = g_new0(bool, contexts->len + 1);
        for (unsigned j = 0; j < contexts->len; j++) {
            uint64_t gram = gram_at(contexts, j);
            unsigned holders = count_like(votes, gram);
            // A comment above code that differs comes from some other skeleton.
            double factor = part == CODE ? code_factor(holders, voters) : holders < 2;
            work->parts[part].weights[gram_number(gram)] *= (float)factor;
            is_in_most[gram_number(gram)] =
                holders >= HANDED_OUT_HOLDERS && 3 * holders > 2 * voters;
        }
        if (part == CODE)
            find_handed_out(&work->parts[CODE], is_in_most);
        g_free(is_in_most);
    }
}

void weights_discount(const GPtrArray *works)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        discount_part(works, part);
}
