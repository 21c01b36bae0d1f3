#include "grader/similarity/candidates.h"

#include <math.h>

// Of the submissions that have a run, only the first MAX_HOLDERS get credit for it. Many copies of
// one file then all find the same few, and so form one group.
enum { MAX_CANDIDATES = 12, MAX_HOLDERS = 32 };

// The runs that were not given, once each, with the work's index as their number.
static void add_runs(GArray *runs, const struct sequence *code, unsigned index)
{
    for (unsigned i = 0; i < code->grams->len; i++) {
        uint64_t gram = gram_at(code->grams, i), run = gram_new(gram_hash(gram), index);
        if (!code->is_given[gram_number(gram) + code->run - 1] &&
            (runs->len == 0 || gram_at(runs, runs->len - 1) != run))
            g_array_append_val(runs, run);
    }
}

static void add_work(GArray *runs, const struct work *work, unsigned index)
{
    for (enum part part = 0; part < PART_COUNT && !work->is_public; part++)
        add_runs(runs, &work->parts[part], index);
}

static void score_earlier(double *scores, const GPtrArray *works, unsigned index, const GArray *all)
{
    g_autoptr(GArray) own = grams_new();
    add_work(own, works->pdata[index], index);
    for (unsigned i = 0; i < own->len; i++) {
        struct range holders = grams_find(all, gram_hash(gram_at(own, i)));
        double rarity = log(1 + (double)works->len / (holders.end - holders.first));
        for (unsigned j = holders.first; j < MIN(holders.end, holders.first + MAX_HOLDERS); j++)
            scores[gram_number(gram_at(all, j))] += rarity;
    }
}

static void add_best(GArray *candidates, double *scores, unsigned index)
{
    for (unsigned taken = 0; taken < MAX_CANDIDATES && index > 0; taken++) {
        unsigned best = 0;
        for (unsigned i = 1; i < index; i++)
            best = scores[i] > scores[best] ? i : best;
        if (scores[best] == 0)
            return;
        scores[best] = 0;
        g_array_append_vals(candidates, (unsigned[]){best, index}, 1);
    }
}

GArray *candidates_find(const GPtrArray *works)
{
    g_autoptr(GArray) all = grams_new();
    for (unsigned i = 0; i < works->len; i++)
        add_work(all, works->pdata[i], i);
    grams_sort(all);

    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(unsigned[2]));
    for (unsigned index = 0, public_count = 0; index < works->len; index++) {
        if (((const struct work *)works->pdata[index])->is_public) {
            public_count++;
            continue;
        }
        for (unsigned i = 0; i < public_count; i++)
            g_array_append_vals(candidates, (unsigned[]){i, index}, 1);
        double *scores = g_new0(double, works->len);
        score_earlier(scores, works, index, all);
        add_best(candidates, scores, index);
        g_free(scores);
    }
    return candidates;
}
