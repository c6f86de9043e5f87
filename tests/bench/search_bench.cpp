// How well the strategies of tune and bisect do on recorded measurements.
//
//   search_bench                   bisects histories made of the H100's samples
//   search_bench FOLDER [SEEDS]    replays each CSV there: a column for each parameter, then a time, which is empty for a failure

#include "core/bisecting/strategy.h"
#include "core/compare/compare.h"
#include "core/stats/inference.h"
#include "core/tuning/strategy.h"
#include "tests/bench/recording.h"
#include "tests/core/compare/scripted_rows.h"

#include <QCoreApplication>
#include <QDir>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

using tuning::Point;

struct RecordedSpace {
    explicit RecordedSpace(const QString& path)
    {
        const QStringList lines = QString(readInputFile(path, 64)).remove('\r').trimmed().split('\n');
        axes.resize(static_cast<size_t>(lines.first().count(',')));
        for (const QString& line : lines.mid(1)) {
            const QStringList cells = line.split(',');
            Point point;
            for (QStringList& values : axes) {
                const QString& value = cells[std::ssize(point)];
                if (!values.contains(value))
                    values << value;
                point.push_back(static_cast<size_t>(values.indexOf(value)));
                starts.insert(point);
            }
            times[point] = toNumber(cells.last());
            optimum = std::min(optimum, times[point].value_or(HUGE_VAL));
        }
    }

    tuning::Space space()
    {
        return {axes, [this](size_t axis, size_t value) {
                    chosen.resize(axis);
                    chosen.push_back(value);
                    return starts.contains(chosen);
                }};
    }

    std::vector<QStringList> axes;
    std::set<Point> starts;
    std::map<Point, std::optional<double>> times;
    double optimum = HUGE_VAL;
    Point chosen;
};

/// In the batches that tune uses, and failures count.
void replay(const QDir& folder, unsigned seeds)
{
    std::map<size_t, Samples> all;
    const auto report = [](const QString& name, const std::map<size_t, Samples>& scores) {
        say(text("{:28} {:.3f} {:.3f} {:.3f}", name, stats::mean(scores.at(50)), stats::mean(scores.at(100)), stats::mean(scores.at(200))));
    };
    say("Optimum / best found, after 50, 100 and 200 evaluations (targets: 0.89, 0.95, 0.98):");
    for (const QFileInfo& file : folder.entryInfoList({"*.csv"})) {
        RecordedSpace recorded(file.filePath());
        std::map<size_t, Samples> scores;
        for (unsigned seed = 0; seed < seeds; ++seed) {
            tuning::Strategy strategy(recorded.space(), seed);
            double best = HUGE_VAL;
            for (size_t done = 0; done < 200;) {
                for (const Point& point : strategy.propose(tuning::Strategy::batchAfter(done))) {
                    strategy.record(point, recorded.times.at(point));
                    best = std::min(best, recorded.times.at(point).value_or(HUGE_VAL));
                    all[++done].push_back(recorded.optimum / best);
                    scores[done].push_back(recorded.optimum / best);
                }
            }
        }
        report(file.baseName(), scores);
    }
    report("all", all);
}

/// As a live comparison goes: five processes a side, drawn without replacement, and twice more as many while it is undecided.
Metric compareOnce(const std::vector<Samples>& processes, double factor, std::mt19937& random)
{
    const Judging judging{0.01, true, 3};
    std::vector<size_t> order(processes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    std::vector<CaseResult> before{scriptedRow("kernel", {})};
    std::vector<CaseResult> after = before;
    for (int look = 0; look < judging.maxAnalyses && (look == 0 || moreProcessesCouldDecide(before, after, judging, 1)); ++look) {
        for (size_t i = before[0].metrics[0].processes.size(); i < size_t{5} << look; ++i) {
            before[0].metrics[0].processes.push_back(processes[order[2 * i]]);
            for (double& sample : after[0].metrics[0].processes.emplace_back(processes[order[(2 * i) + 1]]))
                sample *= factor;
        }
    }
    compare(before, after, judging);
    return after[0].metrics[0];
}

struct Bisected {
    std::vector<size_t> culprits;
    size_t comparisons = 0;
};

/// Among 64 commits. There is no step if `culprit` is 0.
Bisected bisectOnce(const std::vector<Samples>& processes, size_t culprit, std::mt19937& random)
{
    using namespace bisecting;
    std::vector<Reading> readings;
    for (std::optional<Question> next = Question{0, 64, true}; next; next = Slowdown(readings, 0.01).next()) {
        const Metric metric = compareOnce(processes, next->older < culprit && culprit <= next->newer ? 1.02 : 1, random);
        readings.push_back(Reading::of(*next, &metric, false));
        if (!readings.front().slower)
            return {{}, 1};
    }
    Bisected found{{}, readings.size()};
    for (const CommitSpan& span : Slowdown(readings, 0.01).spans())
        if (span.harm == Harm::Slower)
            found.culprits.push_back(span.to);
    return found;
}

void simulateBisects()
{
    say("Of 1,000 bisects of a 2% step among 64 commits at --threshold 1 (targets: 990 right within 12 comparisons; 990 flat):");
    std::mt19937 random(1);
    for (const auto& [kernel, processes] : readRecording()) {
        int right = 0;
        int wrong = 0;
        int flat = 0;
        Samples comparisons;
        for (int i = 0; i < 1000; ++i) {
            const size_t culprit = 1 + (random() % 64);
            const Bisected found = bisectOnce(processes, culprit, random);
            right += found.culprits == std::vector{culprit} && found.comparisons <= 12 ? 1 : 0;
            wrong += std::ranges::any_of(found.culprits, [&](size_t each) { return each != culprit; }) ? 1 : 0;
            comparisons.push_back(static_cast<double>(found.comparisons));
            flat += bisectOnce(processes, 0, random).culprits.empty() ? 1 : 0;
        }
        say(text("  {:10} right within 12: {:4}; another commit blamed: {}; comparisons: {:.1f}, at most {}; flat without a culprit: {}",
            kernel, right, wrong, stats::mean(comparisons), std::ranges::max(comparisons), flat));
    }
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    if (arguments.size() > 1)
        replay(QDir(arguments[1]), arguments.value(2, "100").toUInt());
    else
        simulateBisects();
}
