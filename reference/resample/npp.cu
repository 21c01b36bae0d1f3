// NPP at its best. It resizes no picture of three channels into one of four, so the pixels are
// widened first, into memory that is kept between calls.
#include <nppi_data_exchange_and_initialization.h>
#include <nppi_geometry_transforms.h>

#include "npp_calls.h"

void your_resample(const unsigned char *d_rgb, size_t numRows, size_t numCols, uchar4 *d_out,
                   size_t outRows, size_t outCols)
{
    static const NppStreamContext context = describeDefaultStream();
    static Scratch scratch;
    Npp8u *d_rgba = (Npp8u *)scratch.reserve(numRows * numCols * 4);
    NppiSize size = {(int)numCols, (int)numRows}, outSize = {(int)outCols, (int)outRows};

    const int order[] = {0, 1, 2, 3}; // 3 is the value that is given
    checkNpp(nppiSwapChannels_8u_C3C4R_Ctx(d_rgb, 3 * size.width, d_rgba, 4 * size.width, size,
                                           order, 255, context));
    checkNpp(nppiResize_8u_C4R_Ctx(d_rgba, 4 * size.width, size, {0, 0, size.width, size.height},
                                   (Npp8u *)d_out, 4 * outSize.width, outSize,
                                   {0, 0, outSize.width, outSize.height}, NPPI_INTER_LINEAR,
                                   context));
}
