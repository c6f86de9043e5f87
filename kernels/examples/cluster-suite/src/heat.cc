// heat SCHEDULER STEPS FILE: lets heat spread along a rod, and writes the temperatures near its middle.

#include "suite.h"

#include <fstream>

int main(int argc, char** argv)
{
    Suite suite(argc, argv);
    constexpr long cells = 4096;
    std::vector<float> now(cells + 2);
    std::fill_n(now.begin(), cells / 2, 1.0F);
    std::vector<float> next = now;

    suite.start();
    for (int step = 0; step < std::stoi(argv[2]); ++step) {
        suite.forEach(cells, [&](long, long i) { next[i + 1] = now[i + 1] + 0.2F * (now[i] - 2 * now[i + 1] + now[i + 2]); });
        now.swap(next);
    }
    suite.finish();

    std::ofstream file(argv[3]);
    for (long i = cells / 2 - 4; i < cells / 2 + 4; ++i)
        file << now[i] << '\n';
}
