#include "views/results/tabs/difference_view.h"

#include "remote/text.h"
#include "views/results/diff_table.h"
#include "views/theme/empty_state.h"

#include <QCheckBox>
#include <QPushButton>
#include <QRadioButton>
#include <QSplitter>

namespace gpuci::views {

DifferenceView::DifferenceView(ResultSelection& selection)
    : View("Difference", selection)
    , m_source(addChoice("Source"))
    , m_code(addChoice("Generated code"))
    , m_file(addChooser("Changed file"))
    , m_whole(addSwitch("Every line", "Show the unchanged lines too", false))
    , m_summary(new Line("diffSummary"))
    , m_profile(profilesWith(plot().emptyState().addButton("Profile")))
    , m_table(new DiffTable)
{
    m_source->setChecked(true);
    addOption(m_summary, 1);
    splitter().addWidget(m_table);
    m_table->hide();
    connect(m_table, &DiffTable::lineChosen, this, [this, &selection](int line) {
        const CaseResult& row = *selection.current().row->result;
        Q_EMIT selection.leadFollowed(m_source->isChecked() ? Lead{.file = m_wantedFile, .line = line} : Lead{.file = row.source});
    });
    connect(m_file, &QComboBox::textActivated, this, [this](const QString& path) { m_wantedFile = path; });
}

void DifferenceView::chooseSource()
{
    m_source->setChecked(true);
    invalidate();
}

QRadioButton* DifferenceView::addChoice(const QString& label)
{
    auto* button = new QRadioButton(label);
    button->setObjectName(label);
    addOption(button);
    connect(button, &QRadioButton::clicked, this, [this] { invalidate(); });
    return button;
}

void DifferenceView::refresh(bool rebuild)
{
    if (rebuild)
        m_subject.clear();
    m_file->hide();
    m_source->isChecked() ? showSource() : showCode();
}

void DifferenceView::showSource()
{
    const Summary& summary = *selection().summary();
    const std::optional<ComparisonSummary>& comparison = summary.run().comparison;
    if (!summary.outcome()) {
        showNothing("No difference yet", "It comes when the run ends.");
    } else if (!comparison) {
        showNothing("This run was not compared with anything",
            "Choose a baseline or a git commit under Compare with, and run again. Or tick two under Runs, and compare them.");
    } else if (comparison->changedFiles.empty()) {
        showNothing("No source is known to differ",
            text("The files are the same as those of {}, or one side did not keep them. The generated code may still differ.",
                comparison->baseline));
    } else {
        QStringList paths;
        for (const ChangedFile& file : comparison->changedFiles)
            paths << file.path;
        // A file that was chosen for one benchmark says nothing about the next.
        const CaseResult& row = *selection().current().row->result;
        const std::vector<Edit>& edits = selection().current().row->edits;
        if (std::exchange(m_benchmark, row.benchmark + row.source) != row.benchmark + row.source || !paths.contains(m_wantedFile))
            m_wantedFile = paths.contains(row.source) ? row.source : edits.empty() ? paths.first() : edits.front().path;
        m_file->setChoices(paths, paths.indexOf(m_wantedFile));
        m_file->show();
        const QString aside = row.source.isEmpty() || paths.contains(row.source) ? QString() : text(". {} is unchanged", row.source);
        align(m_wantedFile + aside, false,
            [aside, file = comparison->changedFiles[static_cast<size_t>(m_file->currentIndex())]](int context) {
                Revision revision = revisionOf(file, context);
                revision.summary += aside;
                return revision;
            });
    }
}

void DifferenceView::showCode()
{
    const Row& row = *selection().current().row;
    const Code& code = row.result->code;
    if (code.listing.isEmpty() && selection().profiling()) {
        showNothing("Profiling…", "The generated code comes with the profile.");
    } else if (code.listing.isEmpty()) {
        showNothing("This result has no generated code",
            "Profile fetches it, and that of the baseline under Compare with, from each ticked machine whose toolchain can list it.", true);
    } else if (!row.result->counterpart || row.result->counterpart->code.listing.isEmpty()) {
        align(row.key + "\nalone", true, [code](int context) {
            return Revision{code.language, "To see a baseline's beside it, choose one under Compare with, and Profile again.",
                diffListings({}, code.listing, context)};
        });
    } else {
        align(row.key, false, [result = row.result](int context) { return codeRevisionOf(*result, context).value_or(Revision()); });
    }
}

void DifferenceView::showNothing(const QString& why, const QString& advice, bool profilingHelps)
{
    m_worker.drop();
    m_subject.clear();
    m_summary->setWords({});
    m_whole->setEnabled(false);
    m_profile->setVisible(profilingHelps);
    m_table->hide();
    plot().show();
    draw(Chart::nothing(why, advice));
}

void DifferenceView::align(const QString& subject, bool alone, const std::function<Revision(int context)>& work)
{
    if (std::exchange(m_subject, subject) == subject) {
        Q_EMIT redrawn();
        return;
    }
    constexpr int everything = 1 << 28;
    const std::optional<ComparisonSummary>& comparison = selection().summary()->run().comparison;
    const QString before = alone                        ? QString()
        : comparison && !comparison->baseline.isEmpty() ? "Baseline: " + comparison->baseline
                                                        : "Baseline";
    m_worker.start([work, context = m_whole->isChecked() ? everything : 3](const std::stop_token& /*stop*/) { return work(context); },
        [this, before](Revision revision) {
            if (revision.diff.lines.empty()) {
                showNothing("The two sides are the same", text("{}: {}", revision.title, revision.summary));
                return;
            }
            m_summary->setWords(revision.summary, Tone::Faint);
            m_whole->setEnabled(!before.isEmpty());
            m_table->setDiff(std::move(revision.diff), before, before.isEmpty() ? revision.title : "Now: " + revision.title);
            plot().hide();
            m_table->show();
            Q_EMIT redrawn();
        },
        [this](const QString& why) { showNothing("The difference cannot be shown", why); });
}

} // namespace gpuci::views
