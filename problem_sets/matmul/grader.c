// The tolerance of each element follows from its row of A and its column of B.
#include "grader/sets/products.h"

bool grader_compare(const struct call *call, struct mismatch *mismatch)
{
    return product_compare(call, false, mismatch);
}
