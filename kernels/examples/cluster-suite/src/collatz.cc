// collatz SCHEDULER LIMIT FILE: finds the start up to LIMIT whose 3n + 1 sequence is longest. The work is uneven.

#include "suite.h"

#include <fstream>

int main(int argc, char** argv)
{
    Suite suite(argc, argv);
    std::vector<int> steps(std::stoul(argv[2]));

    suite.start();
    suite.forEach(steps.size(), [&](long, long i) {
        for (long long n = i + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1)
            ++steps[i];
    });
    suite.finish();

    const auto longest = std::max_element(steps.begin(), steps.end());
    std::ofstream(argv[3]) << longest - steps.begin() + 1 << " takes " << *longest << " steps\n";
}
