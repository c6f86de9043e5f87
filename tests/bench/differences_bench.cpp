// How long a difference takes, at its best and at its worst: differences_bench [LINES]

#include "core/analysis/difference.h"
#include "remote/text.h"

#include <QElapsedTimer>
#include <random>

using namespace gpuci;

namespace {

/// A listing in which this share of the opcodes, and every register, depends on the seed.
QString listingOf(int lines, double share, unsigned seed)
{
    std::mt19937 common(0);
    std::mt19937 own(seed);
    std::bernoulli_distribution differs(share);
    QString listing;
    for (int i = 0; i < lines; ++i) {
        const auto opcode = common() % 30;
        listing += text("OP{} R{}, R{} ;\n", differs(own) ? own() % 30 : opcode, own() % 64, own() % 64);
    }
    return listing;
}

} // namespace

int main(int argc, char** argv)
{
    const int lines = argc > 1 ? QByteArray(argv[1]).toInt() : 20'000;
    fmt::print("Listings of {} instructions, with all registers renamed.\n", lines);
    for (const double share : {0.0, 0.01, 0.1, 1.0}) {
        const QString before = listingOf(lines, 0, 1);
        const QString after = listingOf(lines, share, 2);
        QElapsedTimer timer;
        timer.start();
        const Diff diff = diffListings(before, after);
        fmt::print("{:>4.0f}% other opcodes {:>6} ms   {}\n", 100 * share, timer.elapsed(), diff.words());
    }
}
