// Finds the word that takes most of a line's atomics. Words that share a slot cancel each other
// out, so one that is much busier than its rivals keeps the slot.
#include "simulator/meter/tallies.h"

enum { WATCHED_WORDS = 4096 };

struct word_counts {
    const struct recorder *recorder;
    source_line line;
    uint64_t launch, busiest;
    struct watched_word {
        uint64_t address, launch, updates;
    } words[WATCHED_WORDS];
};

struct word_counts *words_of_line(struct recorder *recorder, source_line line)
{
    for (uint32_t i = 0; i < recorder->words.count; i++)
        if (recorder->words.items[i]->line == line)
            return recorder->words.items[i];
    struct word_counts *words = allocate(1, sizeof *words);
    words->recorder = recorder;
    words->line = line;
    ARRAY_PUSH(recorder->words, words);
    return words;
}

static void update(struct word_counts *words, unsigned slot, uint64_t address, uint64_t count)
{
    struct watched_word *word = &words->words[slot];
    if (words->launch != words->recorder->launch) {
        words->launch = words->recorder->launch;
        words->busiest = 0;
    }
    if (word->launch != words->launch)
        *word = (struct watched_word){address, words->launch, 0};
    vote(&word->address, &word->updates, address, count);
    words->busiest = larger(words->busiest, word->updates);
}

void words_count(struct word_counts *words, const struct access *access)
{
    unsigned shift = (unsigned)__builtin_ctz(access->bytes);
    FOR_EACH_LANE(lane, access->site.lanes)
    {
        uint64_t address = access->region->address + access->offsets[lane];
        update(words, (address >> shift) % WATCHED_WORDS, address, 1);
    }
}

void words_add(struct recorder *sum, const struct recorder *part)
{
    for (uint32_t i = 0; i < part->words.count; i++) {
        const struct word_counts *some = part->words.items[i];
        if (some->launch != part->launch)
            continue;
        struct word_counts *all = words_of_line(sum, some->line);
        for (unsigned slot = 0; slot < WATCHED_WORDS; slot++)
            if (some->words[slot].launch == part->launch)
                update(all, slot, some->words[slot].address, some->words[slot].updates);
        all->busiest = larger(all->busiest, some->busiest);
    }
}

uint64_t words_busiest(const struct word_counts *words)
{
    return words && words->launch == words->recorder->launch ? words->busiest : 0;
}
