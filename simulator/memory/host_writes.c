#include "simulator/memory/host_writes.h"

#include <stdlib.h>

#include "simulator/support/containers.h"

// Its bytes are no characters, small numbers or flags. As a float it is tiny, like poison.
static const uint32_t PATTERN = 0xA5B7C39D;

enum {
    WORD_BYTES = sizeof PATTERN,
    CHUNK_BYTES = 256,
    LARGEST_BYTES = 128 << 20,
    // One word in 4 billion of random data is the pattern. Up to this size, that is rare enough.
    SMALL_BYTES = 64 << 10,
    STRUCTURE_BYTES = 16,
};

void start_comparing(struct region *region)
{
    if (region->size >= LARGEST_BYTES)
        return;
    for (uint64_t at = 0; at < region->size; at += WORD_BYTES)
        memcpy(region->bytes + at, &PATTERN, WORD_BYTES);
    region->defined = allocate(1, region->size + REGION_PADDING);
    region->undefined_count = region->size;
    region->is_compared = true;
}

void stop_comparing(struct region *region)
{
    free(region->defined);
    free(region->origins);
    free(region->left);
    region->defined = region->left = NULL;
    region->origins = NULL;
    region->undefined_count = 0;
    region->is_compared = false;
}

static uint32_t word_at(const uint8_t *bytes, uint64_t offset)
{
    uint32_t word;
    memcpy(&word, bytes + offset / WORD_BYTES * WORD_BYTES, WORD_BYTES);
    return word;
}

bool is_as_left(const struct region *region, uint64_t offset)
{
    return word_at(region->bytes, offset) ==
           (region_origin(region, offset).label ? word_at(region->left, offset) : PATTERN);
}

static unsigned zero_bytes(uint32_t word)
{
    return !(word & 0xFF) + !(word & 0xFF00) + !(word & 0xFF0000) + !(word & 0xFF000000);
}

// Garbage can come out as 0, -1 or 1.0f, which the host may well store over it.
static bool is_everyday_value(uint32_t word)
{
    return zero_bytes(word) || zero_bytes(~word) || (word & 0xFF) == (word >> 8 & 0xFF);
}

static bool has_changed(const struct region *region, uint64_t offset)
{
    return offset < region->size && word_at(region->bytes, offset) != PATTERN;
}

static bool may_be_random(const struct region *region, uint64_t offset)
{
    return region->size > SMALL_BYTES && has_changed(region, offset - WORD_BYTES) &&
           has_changed(region, offset + WORD_BYTES);
}

// A char or a short can be its part of the pattern by chance: as a field of a structure, or at the
// end of an array. That holds for copies on the device too.
bool host_may_have_written(const struct region *region, uint64_t offset, unsigned bytes)
{
    if (region->is_compared && !is_as_left(region, offset))
        return true;
    if (bytes >= WORD_BYTES || word_at(region->bytes, offset) != PATTERN)
        return false;
    for (uint64_t distance = WORD_BYTES; distance <= STRUCTURE_BYTES; distance += WORD_BYTES)
        if (has_changed(region, offset - distance) || has_changed(region, offset + distance))
            return true;
    return false;
}

static unsigned count_patterns(const uint8_t *bytes, uint64_t first, uint64_t end)
{
    unsigned count = 0;
    for (uint64_t at = first; at < end; at += WORD_BYTES) {
        uint32_t word;
        memcpy(&word, bytes + at, WORD_BYTES);
        count += word == PATTERN;
    }
    return count;
}

// Returns how many words the host has written a single byte of.
static unsigned compare_words(struct region *region, uint64_t first, uint64_t end,
                              bool trusts_garbage)
{
    unsigned single_bytes = 0;
    for (uint64_t at = first; at < end; at += WORD_BYTES) {
        uint32_t word = word_at(region->bytes, at), defined = word_at(region->defined, at);
        if (defined == UINT32_MAX)
            continue;
        if (!is_as_left(region, at))
            single_bytes += !defined && zero_bytes(word ^ PATTERN) == WORD_BYTES - 1;
        else if (word == PATTERN ? !may_be_random(region, at)
                                 : trusts_garbage || !is_everyday_value(word))
            continue;
        region_define(region, at, smaller(WORD_BYTES, end - at));
    }
    return single_bytes;
}

void find_host_writes(struct region *region, uint64_t offset, uint64_t bytes, bool trusts_garbage)
{
    uint64_t last = smaller(round_up(offset + bytes, WORD_BYTES), region->size);
    unsigned single_bytes = 0;
    for (uint64_t at = offset / WORD_BYTES * WORD_BYTES, end; at < last; at = end) {
        end = smaller(at + CHUNK_BYTES, last);
        if (region_first_undefined(region, at, end - at) == end)
            continue;
        unsigned patterns = count_patterns(region->bytes, at, end);
        if (!patterns && !region->origins)
            region_define(region, at, end - at);
        else if (patterns * WORD_BYTES < end - at)
            single_bytes += compare_words(region, at, end, trusts_garbage);
    }
    // Among bytes that are written here and there, one in 256 cannot be seen.
    if (single_bytes > 1)
        region_define(region, 0, region->size);
}
