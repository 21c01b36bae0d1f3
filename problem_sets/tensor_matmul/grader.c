// The tolerance of each element follows from its rows of A and of the transposed B.
#include "grader/sets/products.h"

const char *grader_refuse(const struct call *call)
{
    const struct argument *a = call_argument(call, "d_a"), *c = call_argument(call, "d_c");
    return (a->shape[1] | c->shape[0] | c->shape[1]) % 16 ? "m, n and k must be multiples of 16"
                                                          : NULL;
}

bool grader_compare(const struct call *call, struct mismatch *mismatch)
{
    return product_compare(call, true, mismatch);
}
