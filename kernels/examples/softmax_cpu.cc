#include <cmath>

// The reference for every back end.
void softmax_on_cpu(const float* x, float* y, int rows, int columns)
{
    for (int start = 0; start < rows * columns; start += columns) {
        double sum = 0;
        for (int i = start; i < start + columns; ++i)
            sum += std::exp(double{x[i]});
        for (int i = start; i < start + columns; ++i)
            y[i] = std::exp(double{x[i]}) / sum;
    }
}
