// Poisson blending by Jacobi steps on the CPU: what your_blend must match.
#include "reference_calc.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static bool in_mask(struct pixel pixel)
{
    return pixel.red != 255 || pixel.green != 255 || pixel.blue != 255;
}

enum blend_region blend_region_of(const struct picture *source, size_t index)
{
    const struct pixel *pixel = &source->pixels[index];
    size_t columns = source->columns, row = index / columns, column = index % columns;
    if (!in_mask(*pixel))
        return BLEND_OUTSIDE;
    if (row == 0 || row == source->rows - 1 || column == 0 || column == columns - 1)
        return BLEND_BORDER;
    bool surrounded = in_mask(pixel[-1]) && in_mask(pixel[1]) && in_mask(*(pixel - columns)) &&
                      in_mask(pixel[columns]);
    return surrounded ? BLEND_INTERIOR : BLEND_BORDER;
}

static float level(const struct pixel *pixels, size_t index, size_t channel)
{
    return ((const uint8_t *)&pixels[index])[channel];
}

static void blend_channel(const struct picture *source, const size_t *interior,
                          size_t interior_count, struct pixel *blended, size_t channel,
                          unsigned steps)
{
    size_t columns = source->columns, count = source->rows * columns;
    const struct pixel *pixels = source->pixels;

    // Outside the interior the guess is the destination, and stays so. A neighbour's value can then
    // be read from the guess without asking which kind it is.
    float *guess = g_new(float, count);
    float *detail = g_new(float, interior_count);
    for (size_t i = 0; i < count; i++)
        guess[i] = level(blended, i, channel);
    for (size_t k = 0; k < interior_count; k++) {
        size_t i = interior[k];
        guess[i] = level(pixels, i, channel);
        detail[k] = 4 * guess[i] - level(pixels, i - 1, channel) - level(pixels, i + 1, channel) -
                    level(pixels, i - columns, channel) - level(pixels, i + columns, channel);
    }

    float *next = g_memdup2(guess, count * sizeof *guess);
    for (unsigned step = 0; step < steps; step++) {
        for (size_t k = 0; k < interior_count; k++) {
            size_t i = interior[k];
            float around = guess[i - 1] + guess[i + 1] + guess[i - columns] + guess[i + columns];
            float value = (around + detail[k]) / 4;
            next[i] = CLAMP(value, 0, 255);
        }
        float *previous = guess;
        guess = next;
        next = previous;
    }

    for (size_t k = 0; k < interior_count; k++)
        ((uint8_t *)&blended[interior[k]])[channel] = (uint8_t)guess[interior[k]];
    g_free(guess);
    g_free(next);
    g_free(detail);
}

void blend_reference(const struct picture *source, const struct pixel *destination,
                     struct pixel *blended, unsigned steps)
{
    size_t count = source->rows * source->columns, interior_count = 0;
    size_t *interior = g_new(size_t, count);
    for (size_t i = 0; i < count; i++) {
        if (blend_region_of(source, i) == BLEND_INTERIOR)
            interior[interior_count++] = i;
    }

    memcpy(blended, destination, count * sizeof *blended);
    for (size_t channel = 0; channel < 3; channel++)
        blend_channel(source, interior, interior_count, blended, channel, steps);
    g_free(interior);
}
