// histogram SCHEDULER SIZE BINS: counts values in parallel, and checks the counts against a plain loop.

#include "suite.h"

int main(int argc, char** argv)
{
    Suite suite(argc, argv);
    std::vector<unsigned> values(std::stoul(argv[2]));
    std::vector<long> expected(std::stoul(argv[3]));
    unsigned state = 1;
    for (unsigned& value : values) {
        state = state * 1664525 + 1013904223;
        value = (state >> 8) % expected.size();
        ++expected[value];
    }
    std::vector<std::vector<long>> counts(Suite::workers, std::vector<long>(expected.size()));

    suite.start();
    suite.forEach(values.size(), [&](long worker, long i) { ++counts[worker][values[i]]; });
    suite.finish();

    for (size_t bin = 0; bin < expected.size(); ++bin) {
        long total = 0;
        for (const std::vector<long>& own : counts)
            total += own[bin];
        if (total != expected[bin]) {
            std::printf("FAIL: bin %zu holds %ld, not %ld\n", bin, total, expected[bin]);
            return 1;
        }
    }
    std::puts("PASSED");
}
