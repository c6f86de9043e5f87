#include "views/results/tabs/profile_view.h"

#include "core/format/wording.h"
#include "remote/text.h"
#include "views/common/widgets.h"
#include "views/plots/timeline_chart.h"
#include "views/results/table.h"
#include "views/results/tabs/line_columns.h"
#include "views/theme/empty_state.h"

#include <QCheckBox>
#include <QClipboard>
#include <QDesktopServices>
#include <QGuiApplication>
#include <QHeaderView>
#include <QPushButton>
#include <QSplitter>
#include <QVBoxLayout>

namespace gpuci::views {
namespace {

constexpr size_t mostProfiles = 16;
constexpr int nameColumns = 2;

/// Two variants on the same problem.
bool areSiblings(const CaseResult& a, const CaseResult& b)
{
    Parameters problem = a.params;
    std::erase_if(problem, [](const Parameter& each) { return each.name == "variant"; });
    return a.benchmark == b.benchmark && agree(problem, b.params);
}

/// Empty unless it is a plain folder that holds the report. The path comes from a result file, and the desktop would
/// run a program or a bundle that it was asked to open.
QString folderOfReport(const QString& path)
{
    const QFileInfo report(QFileInfo(path).canonicalFilePath());
    return report.isFile() && report.suffix() == "ncu-rep" && !QFileInfo(report.path()).isBundle() ? report.path() : QString();
}

} // namespace

ProfileView::ProfileView(ResultSelection& selection)
    : View("Profile", selection)
    , m_page(addChooser("Page", {"Counters", "Hot lines", "Timeline"}))
    , m_allGpus(addSwitch("All GPUs", "Show this case on every GPU that profiled it", true))
    , m_variants(addSwitch("Variants", "Show the profiled variants that solve the same problem", true))
    , m_baseline(addSwitch("Baseline", "Show the counters of the selected result's baseline", true))
    , m_profile(profilesWith(new QPushButton("Profile")))
    , m_firstProfile(profilesWith(plot().emptyState().addButton("Profile")))
    , m_showProfiled(plot().emptyState().addButton("Show a Profiled Case"))
    , m_openFolder(new QPushButton("Open .ncu-rep's folder"))
    , m_copyPath(new QPushButton("Copy its path"))
    , m_sentence(plainLabel())
    , m_others{new Line("otherBound"), new Line("thirdBound")}
    , m_table(new Table("Counters"))
    , m_lines(new Table("Hot lines"))
    , m_content(makeSheet())
{
    m_profile->setObjectName("profileAgain");
    addOption(m_profile);
    addReportButtons();
    splitter().addWidget(m_content);
    m_showProfiled->setObjectName("showProfiled");
    connect(m_showProfiled, &QPushButton::clicked, this, [this] { this->selection().choose(*firstProfiled()); });
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& index) {
        const CaseResult& row = index.column() < nameColumns
            ? *this->selection().current().row->result
            : *m_sheet.columns[m_shown[static_cast<size_t>(index.column() - nameColumns)]].row;
        Q_EMIT this->selection().leadFollowed({.file = row.source, .word = row.profile ? row.profile->kernel : QString()});
    });
    connect(m_lines, &QTableView::activated, this, [this](const QModelIndex& index) {
        const HotLine& line = this->selection().current().row->result->profile->lines.at(m_lines->table().itemAt(index.row()));
        Q_EMIT this->selection().leadFollowed({.file = line.file, .line = line.line});
    });
    connect(m_table->horizontalHeader(), &QHeaderView::sectionClicked, this, [this](int section) {
        if (section >= nameColumns)
            this->selection().choose(*rowOf(m_sheet.columns[m_shown[static_cast<size_t>(section - nameColumns)]]));
    });
}

QWidget* ProfileView::makeSheet()
{
    m_sentence->setObjectName("bound");
    m_sentence->setFont(bold(font()));
    m_sentence->setMinimumWidth(1);
    m_sentence->setAlignment(Qt::AlignTop);
    m_sentence->setMaximumHeight(4 * m_sentence->fontMetrics().lineSpacing());
    m_table->setObjectName("profileTable");
    m_table->setSortingEnabled(false);
    m_lines->setObjectName("lineTable");
    m_lines->setPlaceholder("There are no lines. They need counters, and a kernel that is built from source.");

    auto* words = new QVBoxLayout;
    words->setContentsMargins(10, 2, 10, 6);
    words->setSpacing(3);
    words->addWidget(m_sentence);
    for (Line* line : m_others)
        words->addWidget(line);
    auto* sheet = new QWidget;
    auto* layout = new QVBoxLayout(sheet);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(words);
    layout->addWidget(m_table, 1);
    layout->addWidget(m_lines, 1);
    return sheet;
}

void ProfileView::addReportButtons()
{
    m_openFolder->setObjectName("openReportFolder");
    m_copyPath->setObjectName("copyReportPath");
    addOption(m_openFolder);
    addOption(m_copyPath);
    connect(m_copyPath, &QPushButton::clicked, this, [this] { QGuiApplication::clipboard()->setText(m_report); });
    connect(m_openFolder, &QPushButton::clicked, this, [this] {
        if (const QString folder = folderOfReport(m_report); !folder.isEmpty())
            QDesktopServices::openUrl(QUrl::fromLocalFile(folder));
    });
}

void ProfileView::forget()
{
    m_table->setTable(0, {});
    m_lines->setTable(0, {});
    m_sheet = {};
    m_shown.clear();
    m_rows.clear();
}

std::vector<const Row*> ProfileView::gather() const
{
    const Row& current = *selection().current().row;
    std::vector<const Row*> rows;
    for (const Row& row : selection().summary()->rows()) {
        const bool belongs = row.result->profile && (m_allGpus->isChecked() || row.gpu == current.gpu)
            && (row.caseId == current.caseId || (m_variants->isChecked() && areSiblings(*current.result, *row.result)));
        if (belongs || (&row == &current && row.result->status == Status::Pass))
            rows.push_back(&row);
    }
    std::ranges::stable_sort(rows, {}, [&](const Row* row) {
        const bool otherGpu = row->gpu != current.gpu;
        return std::pair(otherGpu && row->caseId != current.caseId, row != &current);
    });
    rows.resize(std::min(rows.size(), mostProfiles));
    return rows;
}

const Row* ProfileView::firstProfiled() const
{
    const std::vector<Row>& rows = selection().summary()->rows();
    const auto found = std::ranges::find_if(rows, [](const Row& row) { return row.result->profile.has_value(); });
    return found == rows.end() ? nullptr : &*found;
}

const Row* ProfileView::rowOf(const ProfileSheet::Column& column) const
{
    return *std::ranges::find(m_rows, column.row, [](const Row* row) { return row->result.get(); });
}

void ProfileView::refresh(bool /*rebuild*/)
{
    m_rows = gather();
    std::vector<const CaseResult*> results(m_rows.size());
    std::ranges::transform(m_rows, results.begin(), [](const Row* row) { return row->result.get(); });
    const bool profiled = std::ranges::any_of(results, [](const CaseResult* each) { return each->profile.has_value(); });
    std::vector<ProfileSheet> sheets = profiled ? profileSheets(results, 2 * results.size()) : std::vector<ProfileSheet>();
    const bool any = !sheets.empty();
    const bool plots = !any || page() == Page::Timeline;
    plot().setVisible(plots);
    m_content->setVisible(!plots);
    m_table->setVisible(page() == Page::Counters);
    m_lines->setVisible(page() == Page::Lines);
    m_page->setEnabled(any);
    m_profile->setVisible(any);
    m_allGpus->setEnabled(page() != Page::Timeline && selection().summary()->gpus().size() > 1);
    m_variants->setEnabled(page() == Page::Counters && findParameter(selection().current().row->result->params, "variant") != nullptr);

    const std::optional<Profile>& profile = selection().current().row->result->profile;
    m_report = profile && !profile->report.isEmpty() ? QDir(selection().summary()->run().project).filePath(profile->report) : QString();
    const bool here = !folderOfReport(m_report).isEmpty();
    for (QPushButton* button : {m_openFolder, m_copyPath}) {
        button->setVisible(!m_report.isEmpty());
        button->setToolTip(plainToolTip(text("Nsight Compute's report{}: {}", here ? "" : ", which is not on this computer", m_report)));
    }
    m_openFolder->setEnabled(here);

    if (any) {
        m_sheet = std::move(sheets.front());
        fillTable();
        fillLines();
        showSentences();
    } else {
        forget();
    }
    m_baseline->setEnabled(!plots && selection().current().row->result->counterpart);
    showNothing();
    if (any && plots)
        draw(timelineChart(*selection().current().row, look()));
}

void ProfileView::showNothing()
{
    const Row& current = *selection().current().row;
    m_showProfiled->setVisible(firstProfiled() != nullptr && !selection().profiling());
    m_firstProfile->setVisible(!selection().profiling());
    if (selection().profiling())
        draw(Chart::nothing("Profiling…", "The case is timed, and then runs under Nsight Compute. The status bar shows how far it is."));
    else
        draw(Chart::nothing(text("{} has not been profiled", current.label),
            "Profile runs it under Nsight Compute on the ticked machines, beside the chosen baseline, and says what bounds it."));
}

void ProfileView::showSentences()
{
    const CaseResult* current = selection().current().row->result.get();
    const auto own =
        std::ranges::find_if(m_sheet.columns, [&](const ProfileSheet::Column& each) { return each.row == current && !each.baseline; });
    QStringList said{own != m_sheet.columns.end() && current->profile ? own->sentence
            : selection().profiling()                                 ? "Profiling…"
                                                                      : "The selected result has not been profiled."};
    m_sentence->setText(capitalised(said.first()));
    m_sentence->setToolTip(plainToolTip(said.first()));
    m_sentence->setVisible(!said.first().isEmpty());

    // The headings' tool tips have those for which there is no line.
    QStringList others;
    for (const size_t place : m_shown) {
        if (const ProfileSheet::Column& column = m_sheet.columns[place]; !column.sentence.isEmpty() && !said.contains(column.sentence)) {
            said << column.sentence;
            others << text("{}: {}", column.heading, column.sentence);
        }
    }
    for (size_t i = 0; i < m_others.size(); ++i)
        m_others[i]->setWords(others.value(static_cast<qsizetype>(i)), Tone::Faint);
}

void ProfileView::fillLines()
{
    const Row& current = *selection().current().row;
    const auto hasLines = [](const Row* row) { return row->result->profile && !row->result->profile->lines.empty(); };
    std::vector<const Row*> others;
    std::ranges::copy_if(m_rows, std::back_inserter(others),
        [&](const Row* row) { return row != &current && row->caseId == current.caseId && hasLines(row); });
    if (hasLines(&current))
        m_lines->setTable(current.result->profile->lines.size(), lineColumns(current, others, m_baseline->isChecked(), look()));
    else
        m_lines->setTable(0, {});
}

void ProfileView::fillTable()
{
    using Kind = Column::Kind;
    const auto help = [this](size_t item) { return m_sheet.lines[item].help; };
    std::vector<Column> columns{{{}, Kind::Words,
                                    [this](size_t item) {
                                        const QString& group = m_sheet.lines[item].group;
                                        return Cell{
                                            .text = item > 0 && m_sheet.lines[item - 1].group == group ? "" : group, .strong = true};
                                    }},
        {{}, Kind::Words, [this](size_t item) { return Cell{m_sheet.lines[item].name}; }, {}, help}};
    m_shown.clear();
    for (size_t place = 0; place < m_sheet.columns.size(); ++place) {
        const ProfileSheet::Column& column = m_sheet.columns[place];
        const Row* row = rowOf(column);
        if (column.baseline && (!m_baseline->isChecked() || row != selection().current().row))
            continue;
        Swatch swatch = look().of(row->gpu);
        swatch.hollow = column.baseline;
        const Swatch bar{column.baseline ? toneColour(Tone::Faint, palette()) : swatch.colour};
        const auto cell = [this, place, bar](size_t item) {
            const ProfileSheet::Cell& figure = m_sheet.lines[item].cells[place];
            return Cell{.text = figure.poor ? figure.text + ' ' + toneSign(Tone::Doubtful) : figure.text,
                .bar = figure.share,
                .swatch = bar,
                .strong = figure.poor};
        };
        const QString name = text("{}{} on {}", column.baseline ? "The baseline's " : "", row->label, row->gpu.fullName());
        QString heading = column.baseline ? "baseline" : column.heading;
        if (const qsizetype comma = heading.indexOf(", "); comma >= 0)
            heading.replace(comma, 2, '\n');
        columns.push_back({heading, Kind::Even, cell, joined({name, column.sentence}, "\n"), {}, swatch});
        m_shown.push_back(place);
    }
    m_table->setTable(m_sheet.lines.size(), std::move(columns));
}

} // namespace gpuci::views
