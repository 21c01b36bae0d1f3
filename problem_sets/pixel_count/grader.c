// The images of pixel_count, and the mistakes that can be recognised in its counts.

#include "datasets/random.h"
#include "grader/sets/compare.h"

enum { IMAGES, COUNTS, IMAGE_COUNT, ROWS, COLUMNS, THRESHOLD };

// Each image gets a pixel that equals the threshold and, where it is most often missed, one above.
static void draw_noise(uint8_t *image, size_t pixels, uint8_t threshold, struct random *random)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < pixels; i++) {
        bits = i % 8 == 0 ? random_u64(random) : bits >> 8;
        image[i] = (uint8_t)bits;
    }
    image[pixels / 3] = threshold;
    image[pixels - 1] = 255;
}

static size_t image_pixels(const struct call *call)
{
    return call->arguments[ROWS].scalar * call->arguments[COLUMNS].scalar;
}

void grader_make(struct call *call, struct random *random)
{
    uint8_t *images = call->arguments[IMAGES].contents;
    for (size_t image = 0; image < call->arguments[IMAGE_COUNT].scalar; image++)
        draw_noise(images + image * image_pixels(call), image_pixels(call),
                   call->arguments[THRESHOLD].scalar, random);
}

// Whether each count is that of the image's first `pixels` pixels whose level is from low to high.
// Of every `block` pixels, only the first 32 take part.
static bool counts_pixels(const struct call *call, size_t pixels, size_t block, unsigned low,
                          unsigned high)
{
    const struct argument *counts = &call->arguments[COUNTS];
    const uint8_t *image = call->arguments[IMAGES].contents;
    for (size_t k = 0; k < counts->count; k++, image += image_pixels(call)) {
        unsigned count = 0;
        for (size_t i = 0; i < pixels; i++)
            count += i % block < 32 && image[i] >= low && image[i] <= high;
        if (count != ((const unsigned *)counts->got)[k])
            return false;
    }
    return true;
}

static bool counts_levels(const struct call *call, size_t pixels, unsigned low, unsigned high)
{
    return counts_pixels(call, pixels, 32, low, high);
}

// Whether each count is `start` plus the right count of image `step * k`.
static bool counts_from(const struct argument *counts, unsigned start, size_t step)
{
    const unsigned *got = counts->got, *expected = counts->expected;
    for (size_t k = 0; k < counts->count; k++) {
        if (got[k] != start + expected[step * k])
            return false;
    }
    return true;
}

// The size of the groups in which the pixels were taken, if the last, partial one was left out.
static size_t find_whole_groups(const struct call *call)
{
    size_t pixels = image_pixels(call);
    for (size_t group = 4; group < pixels; group *= 2) {
        if (counts_levels(call, pixels - pixels % group, call->arguments[THRESHOLD].scalar + 1,
                          255))
            return group;
    }
    return 0;
}

// The size of the blocks, if only the first 32 pixels of each are counted.
static size_t find_blocks_of_first_warps(const struct call *call)
{
    for (size_t block = 64; block <= 1024 && block < image_pixels(call); block += 32) {
        if (counts_pixels(call, image_pixels(call), block, call->arguments[THRESHOLD].scalar + 1,
                          255))
            return block;
    }
    return 0;
}

static void explain_counts(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *counts = &call->arguments[COUNTS];
    size_t pixels = image_pixels(call);
    unsigned threshold = call->arguments[THRESHOLD].scalar;
    // With fewer than three counts, a missed remainder would fit too many other mistakes.
    size_t group = counts->count >= 3 ? find_whole_groups(call) : 0;
    size_t block = counts->count >= 3 ? find_blocks_of_first_warps(call) : 0;

    if (counts_levels(call, pixels, threshold, 255)) {
        mismatch_explain(mismatch, "threshold_included", "compare with >, not >=.",
                         "pixels that equal the threshold, %u, were counted too", threshold);
    } else if (counts_levels(call, pixels, 0, threshold)) {
        mismatch_explain(mismatch, "dark_pixels_counted", "count where pixel > threshold.",
                         "these are the counts of the pixels that are not above the threshold");
    } else if (threshold < 127 && counts_levels(call, pixels, threshold + 1, 127)) {
        mismatch_explain(
            mismatch, "signed_pixels",
            "keep pixels in unsigned char: in a signed char, 128 and above are negative.",
            "no pixel of 128 or more was counted");
    } else if (counts->count >= 3 && counts_from(counts, 0, 0)) {
        mismatch_explain(mismatch, "first_image_only", "image k starts at k * numRows * numCols.",
                         "every image got the count of image 0");
    } else if (block > 0) {
        mismatch_explain(
            mismatch, "first_warp_only",
            "a shuffle or a vote reaches only the 32 threads of a warp. Let the first thread of "
            "every warp add its count, or combine the warps in shared memory.",
            "of every %zu pixels only the first 32 were counted, which is one warp's part", block);
    } else if (group > 0) {
        size_t counted = pixels - pixels % group;
        mismatch_explain(mismatch, "remainder_missed", FIRST_PART_HINT,
                         "only the first %zu of each image's %zu pixels were counted", counted,
                         pixels);
        mismatch->is_symptom = true;
    }
}

static bool is_all_zeros(const struct argument *counts)
{
    for (size_t k = 0; k < counts->count; k++) {
        if (((const unsigned *)counts->got)[k] != 0)
            return false;
    }
    return true;
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *counts = &call->arguments[COUNTS];
    if (mismatch->unwritten_count == mismatch->wrong_count)
        return;

    if (counts_from(counts, POISON_BYTE * 0x01010101U, 1)) {
        mismatch_explain(mismatch, "not_cleared",
                         "clear d_counts with cudaMemset before the launch.",
                         "the right counts were added to the garbage that d_counts arrived with");
    } else if (is_all_zeros(counts)) {
        mismatch_explain(
            mismatch, "nothing_counted",
            "check that the threads reach the pixels, and that their counts reach d_counts.",
            "every count is 0");
        mismatch->is_symptom = true;
    } else if (call->arguments[IMAGES].count >= 8) {
        explain_counts(call, mismatch);
    }
}
