// tinyblas test SIZE | matvec SIZE | decode TOKENS

#include "matvec.h"

#include <chrono>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <string>

/// Multiplying by it turns a vector round by one place, so values never grow and the answer is known.
static MatVec rotation(size_t size)
{
    std::vector<float> matrix(size * size);
    std::vector<float> vector(size);
    std::iota(vector.begin(), vector.end(), 1.0F);
    for (size_t row = 0; row < size; ++row)
        matrix[(row + 1) % size * size + row] = 1;
    return {matrix, vector};
}

static bool test(size_t size)
{
    MatVec product = rotation(size);
    product.apply();
    const std::vector<float> result = product.vector();
    for (size_t i = 0; i < size; ++i)
        if (result[i] != static_cast<float>((i + 1) % size + 1))
            return false;
    return true;
}

static double secondsEach(size_t size, size_t times)
{
    MatVec product = rotation(size);
    product.apply(); // loads the kernel
    const auto started = std::chrono::steady_clock::now();
    for (size_t i = 0; i < times; ++i)
        product.apply();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count() / static_cast<double>(times);
}

static std::string withCommas(long long number)
{
    return number < 1000 ? std::to_string(number) : withCommas(number / 1000) + ',' + std::to_string(1000 + number % 1000).substr(1);
}

int main(int argc, char** argv)
try {
    const std::string command = argc == 3 ? argv[1] : "";
    if (command == "test")
        return test(std::stoul(argv[2])) ? 0 : 1;
    if (command == "matvec")
        std::printf("matvec: %sns\n", withCommas(static_cast<long long>(1e9 * secondsEach(std::stoul(argv[2]), 20))).c_str());
    else if (command == "decode") // a toy model, in which a token is one product
        std::printf("%.2f tok/s\n", 1 / secondsEach(1024, std::stoul(argv[2])));
    else
        throw std::runtime_error("usage: tinyblas test SIZE | matvec SIZE | decode TOKENS");
} catch (const std::exception& error) {
    std::fprintf(stderr, "tinyblas: %s\n", error.what());
    return 1;
}
