// cuDNN's softmax, in the form that subtracts the maximum. To it, a row is an image of one pixel
// with many channels.
#include <cudnn.h>

#include "baselines.h"

void your_softmax(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    const float one = 1, zero = 0;
    cudnnTensorDescriptor_t shape = keptHandle(cudnnCreateTensorDescriptor);
    checkLibrary(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, numRows,
                                            numCols, 1, 1));
    checkLibrary(cudnnSoftmaxForward(keptHandle(cudnnCreate), CUDNN_SOFTMAX_ACCURATE,
                                     CUDNN_SOFTMAX_MODE_INSTANCE, &one, shape, d_in, &zero, shape,
                                     d_out));
}
