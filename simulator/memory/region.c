#include "simulator/memory/region.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "grader/protocol/job.h"
#include "simulator/support/containers.h"

enum {
    // Programs ask for this much to see whether they get it, or to use a part. So such pages are
    // copies of one small file, and cost nothing until they are written.
    LAZY_BYTES = 128 << 20,
    POISON_FILE_BYTES = 2 << 20,
    // A benchmark may copy buffers that it never fills, and origins are larger than their bytes.
    MOST_NEW_ORIGINS = 1 << 18,
};

uint64_t page_bytes(void)
{
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

static bool poison_lazily(uint8_t *start, uint64_t bytes)
{
    int file = memfd_create("poison", MFD_CLOEXEC);
    uint8_t *contents = memset(allocate(1, POISON_FILE_BYTES), POISON_BYTE, POISON_FILE_BYTES);
    bool is_mapped = write(file, contents, POISON_FILE_BYTES) == POISON_FILE_BYTES;
    for (uint64_t at = 0; at < bytes && is_mapped; at += POISON_FILE_BYTES)
        is_mapped = mmap(start + at, smaller(POISON_FILE_BYTES, bytes - at), PROT_READ | PROT_WRITE,
                         MAP_FIXED | MAP_PRIVATE | MAP_NORESERVE, file, 0) != MAP_FAILED;
    free(contents);
    close(file);
    return is_mapped;
}

uint8_t *map_poison(uint64_t bytes)
{
    uint8_t *pages = mmap(NULL, bytes + 2 * page_bytes(), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (bytes < LAZY_BYTES)
        return memset(pages + page_bytes(), POISON_BYTE, bytes);
    if (poison_lazily(pages + page_bytes(), bytes))
        return pages + page_bytes();
    unmap_poison(pages + page_bytes(), bytes);
    return NULL;
}

void unmap_poison(uint8_t *start, uint64_t bytes)
{
    munmap(start - page_bytes(), bytes + 2 * page_bytes());
}

bool region_create(struct region *region, const struct label *label, uint64_t size)
{
    *region = (struct region){.label = label, .size = size, .undefined_count = size};
    region->bytes = size >= LAZY_BYTES
                        ? map_poison(size)
                        : memset(allocate(1, size + REGION_PADDING), POISON_BYTE, size);
    region->defined = region->bytes ? allocate(1, size + REGION_PADDING) : NULL;
    return region->bytes;
}

void region_release_notes(struct region *region)
{
    for (int note = 0; note < NOTE_COUNT; note++) {
        if (region->release_note[note])
            region->release_note[note](region->notes[note]);
        region->notes[note] = NULL;
        region->release_note[note] = NULL;
    }
}

void region_destroy(struct region *region)
{
    region_release_notes(region);
    if (region->size < LAZY_BYTES)
        free(region->bytes);
    else if (region->bytes)
        unmap_poison(region->bytes, region->size);
    free(region->defined);
    free(region->origins);
    region->bytes = region->defined = NULL;
    region->origins = NULL;
}

uint64_t count_undefined(const uint8_t *defined, uint64_t bytes)
{
    uint64_t count = 0;
    // In pieces whose counts fit a byte, which lets the compiler count 32 at a time.
    for (uint64_t done = 0; done < bytes; done += 128) {
        uint8_t in_piece = 0;
        for (uint64_t i = done; i < smaller(done + 128, bytes); i++)
            in_piece += defined[i] != 0xFF;
        count += in_piece;
    }
    return count;
}

// A large region gives up its bits when it is defined all at once.
static void prepare_to_undefine(struct region *region)
{
    if (!region->defined)
        region->defined = memset(allocate(1, region->size + REGION_PADDING), 0xFF, region->size);
}

void region_poison(struct region *region, uint64_t offset, uint64_t bytes)
{
    prepare_to_undefine(region);
    if (bytes == region->size)
        region->undefined_count = bytes;
    else
        region->undefined_count += bytes - count_undefined(region->defined + offset, bytes);
    memset(region->bytes + offset, POISON_BYTE, bytes);
    memset(region->defined + offset, 0, bytes);
    if (region->origins)
        memset(region->origins + offset / ORIGIN_BYTES, 0,
               round_up(bytes, ORIGIN_BYTES) / ORIGIN_BYTES * sizeof *region->origins);
}

void region_define(struct region *region, uint64_t offset, uint64_t bytes)
{
    if (!region->undefined_count)
        return;
    if (bytes == region->size && bytes > 1 << 16) {
        free(region->defined);
        region->defined = NULL;
        region->undefined_count = 0;
        return;
    }
    region->undefined_count -= count_undefined(region->defined + offset, bytes);
    memset(region->defined + offset, 0xFF, bytes);
}

static void set_origin(struct region *region, uint64_t offset, struct origin origin)
{
    if (!region->origins && !origin.label)
        return;
    if (!region->origins)
        region->origins =
            allocate((region->size + REGION_PADDING) / ORIGIN_BYTES, sizeof *region->origins);
    region->origins[offset / ORIGIN_BYTES] = origin;
    if (!region->is_compared)
        return;
    if (!region->left)
        region->left = allocate(1, region->size + REGION_PADDING);
    offset -= offset % ORIGIN_BYTES;
    memcpy(region->left + offset, region->bytes + offset, ORIGIN_BYTES);
}

void region_undefine(struct region *region, uint64_t offset, unsigned bytes,
                     uint64_t undefined_bits, struct origin origin)
{
    if (!region_is_followed(region))
        return;
    prepare_to_undefine(region);
    for (unsigned i = 0; i < bytes; i++) {
        uint8_t defined = (uint8_t) ~(undefined_bits >> (8 * i));
        region->undefined_count += (defined != 0xFF) - (region->defined[offset + i] != 0xFF);
        region->defined[offset + i] = defined;
        if (defined != 0xFF)
            set_origin(region, offset + i, origin);
    }
}

struct origin region_origin(const struct region *region, uint64_t offset)
{
    return region->origins ? region->origins[offset / ORIGIN_BYTES] : (struct origin){0};
}

uint64_t region_first_undefined(const struct region *region, uint64_t offset, uint64_t bytes)
{
    uint64_t end = offset + bytes;
    if (!region->undefined_count)
        return end;
    while (end - offset >= 128 && !count_undefined(region->defined + offset, 128))
        offset += 128;
    while (offset < end && region->defined[offset] == 0xFF)
        offset++;
    return offset;
}

static void copy_origins(struct region *to, uint64_t to_offset, const struct region *from,
                         uint64_t from_offset, uint64_t bytes)
{
    unsigned step = (to_offset | from_offset | bytes) % ORIGIN_BYTES ? 1 : ORIGIN_BYTES;
    bool backwards = to == from && to_offset > from_offset;
    uint32_t spare = from->label->kind == REGION_LOCAL ? 0 : MOST_NEW_ORIGINS;
    for (uint64_t done = 0; done < bytes; done += step) {
        uint64_t i = backwards ? bytes - step - done : done;
        uint64_t bits = step == 1 ? region_undefined_bits(from, from_offset + i, 1)
                                  : region_undefined_bits(from, from_offset + i, ORIGIN_BYTES);
        if (!bits)
            continue;
        struct origin origin = region_origin(from, from_offset + i);
        if (!origin.label && spare) {
            spare--;
            origin = (struct origin){from->label, .is_copied = true,
                                     .index = from_offset + i + __builtin_ctzll(bits) / 8};
        }
        if (origin.label || region_origin(to, to_offset + i).label)
            set_origin(to, to_offset + i, origin);
    }
}

void region_copy(struct region *to, uint64_t to_offset, const struct region *from,
                 uint64_t from_offset, uint64_t bytes)
{
    memmove(to->bytes + to_offset, from->bytes + from_offset, bytes);
    if (!region_is_followed(to) ||
        region_first_undefined(from, from_offset, bytes) == from_offset + bytes) {
        region_define(to, to_offset, bytes);
        return;
    }
    prepare_to_undefine(to);
    copy_origins(to, to_offset, from, from_offset, bytes);
    to->undefined_count += count_undefined(from->defined + from_offset, bytes) -
                           count_undefined(to->defined + to_offset, bytes);
    memmove(to->defined + to_offset, from->defined + from_offset, bytes);
}
