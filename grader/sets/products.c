#include "grader/sets/products.h"

#include <glib.h>
#include <math.h>

#include "grader/sets/compare.h"

enum { SAMPLES = 64, FEWEST_SAMPLES = 12 };

struct product {
    const struct argument *a, *b, *c;
    bool b_is_transposed;
    size_t depth;
    double *row_norms, *column_norms; // whose product bounds the sizes of an element's terms
};

double sum_tolerance(size_t length, double magnitude)
{
    return 0x1p-23 * (sqrt((double)length) + 2) * magnitude;
}

static double *norms_of(const struct argument *matrix, bool of_rows)
{
    size_t rows = matrix->shape[0], columns = matrix->shape[1], count = of_rows ? rows : columns;
    double *norms = g_new0(double, count);
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            double value =
                (double)element_get(matrix->type, matrix->contents, row * columns + column);
            norms[of_rows ? row : column] += value * value;
        }
    }
    for (size_t i = 0; i < count; i++)
        norms[i] = sqrt(norms[i]);
    return norms;
}

static bool is_near(const struct product *product, size_t index, double value)
{
    const struct argument *c = product->c;
    double magnitude =
        product->row_norms[index / c->columns] * product->column_norms[index % c->columns];
    double got = (double)element_get(c->type, c->got, index);
    return !element_is_untouched(c, index) &&
           (got == value || fabs(got - value) <= sum_tolerance(product->depth, magnitude) +
                                                     c->tolerance.relative * fabs(value));
}

static bool is_right(const struct argument *output, size_t index, const void *product)
{
    return is_near(product, index, (double)element_get(output->type, output->expected, index));
}

static double term(const struct product *product, size_t index, size_t i)
{
    size_t columns = product->c->columns, row = index / columns, column = index % columns;
    size_t in_b = product->b_is_transposed ? column * product->depth + i : i * columns + column;
    return (double)(element_get(product->a->type, product->a->contents, row * product->depth + i) *
                    element_get(product->b->type, product->b->contents, in_b));
}

// How many terms, from the first or from the last, make up elements from all over the output; or 0.
static size_t count_terms(const struct product *product, bool from_last)
{
    size_t count = product->c->count, samples = MIN(count, SAMPLES);
    double sums[SAMPLES] = {0};
    for (size_t terms = 1; terms < product->depth && samples >= FEWEST_SAMPLES; terms++) {
        bool all_match = true;
        for (size_t s = 0; s < samples; s++) {
            size_t index = s * (count - 1) / (samples - 1);
            sums[s] += term(product, index, from_last ? product->depth - terms : terms - 1);
            all_match = all_match && is_near(product, index, sums[s]);
        }
        if (all_match)
            return terms;
    }
    return 0;
}

static void explain(const struct product *product, struct mismatch *mismatch)
{
    if (mismatch->wrong_count < product->c->count / 2)
        return;
    size_t first = count_terms(product, false), last = first ? 0 : count_terms(product, true);
    if (first)
        mismatch_explain(mismatch, "sum_ends_early",
                         "look at where the loop along k ends. A last tile that is not full still "
                         "counts, with zeros for what it lacks.",
                         "the elements hold the sum of only the first %zu of their %zu products",
                         first, product->depth);
    else if (last)
        mismatch_explain(mismatch, "sum_starts_late",
                         "see that the loop along k starts at 0, and that each step adds to the "
                         "sum of those before it.",
                         "the elements hold the sum of only the last %zu of their %zu products",
                         last, product->depth);
}

bool product_compare(const struct call *call, bool b_is_transposed, struct mismatch *mismatch)
{
    const struct argument *a = call->arguments, *b = a + 1, *c = a + 2;
    struct product product = {
        a, b, c, b_is_transposed, a->columns, norms_of(a, true), norms_of(b, b_is_transposed)};
    bool is_all_right = compare_each(c, is_right, &product, mismatch);
    if (!is_all_right)
        explain(&product, mismatch);
    g_free(product.row_norms);
    g_free(product.column_norms);
    return is_all_right;
}
