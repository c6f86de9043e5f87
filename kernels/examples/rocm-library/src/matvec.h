#pragma once

#include <vector>

/// A square matrix and a vector, both on the GPU. Its functions throw std::runtime_error if HIP fails.
class MatVec {
public:
    /// The matrix is given column by column.
    MatVec(const std::vector<float>& matrix, const std::vector<float>& vector);
    MatVec(const MatVec&) = delete;
    MatVec& operator=(const MatVec&) = delete;
    ~MatVec();

    /// Replaces the vector with the product, and waits for it.
    void apply();
    std::vector<float> vector() const;

private:
    int m_size;
    float* m_memory = nullptr;
    float* m_vector = nullptr;
    float* m_spare = nullptr;
};
