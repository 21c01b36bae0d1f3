// A list of symbols with the hashes of its runs (k-grams), and the passages that two lists share.
#pragma once

#include "grader/similarity/symbols.h"

struct sequence {
    GArray *symbols; // struct symbol
    unsigned run;    // the length of the shortest passage
    GArray *grams;   // uint64_t, sorted: one for each run of that length

    // What each symbol tells of its author, from 0 to 1. See weights.h.
    float *weights;
    bool *is_given;     // it is in a run that the students were given, or in no run at all
    unsigned own_count; // of the symbols that are not
};

// A gram is a run's hash, with a number in its low bits: here, where the run starts.
enum { GRAM_NUMBER_BITS = 20 };

static inline uint64_t gram_hash(uint64_t gram)
{
    return gram >> GRAM_NUMBER_BITS;
}

static inline unsigned gram_number(uint64_t gram)
{
    return gram & ((1U << GRAM_NUMBER_BITS) - 1);
}

static inline uint64_t gram_new(uint64_t hash, unsigned number)
{
    return hash << GRAM_NUMBER_BITS | number;
}

static inline uint64_t gram_at(const GArray *grams, unsigned index)
{
    return g_array_index(grams, uint64_t, index);
}

GArray *grams_new(void);
void grams_sort(GArray *grams);

struct range {
    unsigned first, end;
};

// Those of some sorted grams that have this hash.
struct range grams_find(const GArray *grams, uint64_t hash);

// Takes over the symbols.
struct sequence sequence_new(GArray *symbols, unsigned run);
void sequence_clear(struct sequence *sequence);

static inline const struct symbol *sequence_at(const struct sequence *sequence, unsigned index)
{
    return &g_array_index(sequence->symbols, struct symbol, index);
}

// Sorted grams, one for each symbol: of that symbol and those before it in its function, up to
// `length` in all. Its number is the symbol's index.
GArray *sequence_contexts(const struct sequence *sequence, unsigned length);

struct passage {
    uint16_t start[2]; // in each of the two
    uint16_t length;
};

// The passages that they share, the longest first. No symbol is in two.
GArray *sequences_tile(const struct sequence *first, const struct sequence *second);
