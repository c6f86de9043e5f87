// rentals_bench [COUNT [FIRST SEED]]: rentals from stand-in providers through seeded faults, each followed by a reap.

#include "remote/text.h"
#include "tests/support/rental_faults.h"

#include <QCoreApplication>

int main(int argc, char** argv)
{
    using namespace gpuci::testing;
    const QCoreApplication application(argc, argv);
    if (const auto code = playRole())
        return *code;

    const quint32 count = QCoreApplication::arguments().value(1, "200").toUInt();
    const quint32 first = QCoreApplication::arguments().value(2, "0").toUInt();
    std::vector<FaultSequence> sequences;
    int faults = 0;
    int machines = 0;
    qsizetype violations = 0;
    for (quint32 seed = first; seed < first + count; ++seed) {
        const FaultSequence& sequence = sequences.emplace_back(runFaultSequence(seed));
        faults += sequence.faults;
        machines += sequence.machines;
        violations += sequence.violations.size();
        if (!sequence.violations.isEmpty())
            fmt::print("{}FAILED: {}\n", sequence.story, sequence.violations.join("; "));
    }
    const auto those = [&](bool FaultSequence::* which) { return std::ranges::count_if(sequences, which); };
    fmt::print("{} sequences, {} faulty requests, {} machines made; {} logged in, {} were killed, {} needed the reap\n", count, faults,
        machines, those(&FaultSequence::loggedIn), those(&FaultSequence::killed), those(&FaultSequence::reaped));
    fmt::print("machines left, made twice, over the cap or a stranger's: {} (must be 0)\n", violations);
    return violations == 0 ? 0 : 1;
}
