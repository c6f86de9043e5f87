#include "views/results/details.h"

#include "core/format/units.h"
#include "core/format/wording.h"
#include "remote/text.h"
#include "views/common/output_view.h"
#include "views/results/controls.h"

#include <QVBoxLayout>

namespace gpuci::views {
namespace {

const QString between = "  ·  ";

QString named(const QString& before, const QString& value, const QString& after = {})
{
    return value.isEmpty() ? value : before + value + after;
}

QString methodOf(const Entry& entry)
{
    const CaseResult& result = *entry.row->result;
    const auto number = [](const std::optional<double>& value) { return value ? numberText(std::round(*value)) : QString(); };
    QStringList facts;
    if (const Figure* figure = entry.figure) {
        const size_t processes = figure->processValues.size();
        facts << text("{}{} from {} in {} {}",
            result.partial()             ? "Cancelled, so provisional: "
                : entry.row->provisional ? "Provisional: "
                                         : "",
            formatValue(figure->value.value, figure->metric->unit), counted(static_cast<qsizetype>(figure->samples), "sample"), processes,
            processes == 1 ? "process" : "processes");
    } else {
        facts << text("{}: {}", entry.row->label, statusWords(result));
    }
    const Code& code = result.code;
    return joined(facts << named({}, result.cache, " cache") << regimeWords(result) << named({}, result.timer, " timer")
                        << named({}, result.launchSeconds() ? formatValue(result.launchSeconds().value_or(0), "s") : "", " to launch")
                        << (result.sanitized ? "sanitized" : "") << named({}, number(code.registers), " registers")
                        << named({}, code.spillBytes > 0 ? number(code.spillBytes) : "", " B spilled")
                        << named({}, code.sharedBytes > 0 ? number(code.sharedBytes) : "", " B shared")
                        << (code.occupancy ? text("{:.0f}% occupancy", 100 * *code.occupancy) : "") << result.launch
                        << named("autotuned ", result.autotuned) << result.source << code.flags
                        << named("fetched ", result.artifacts.join(", ")),
        between);
}

QString machineOf(const CaseResult& result)
{
    const Device& device = result.device;
    return joined({Gpu{result.target, device.name}.fullName(), named("host ", device.machine), deviceWords(device)}, between);
}

} // namespace

Details::Details(ResultSelection& selection)
    : m_method(new Line("method"))
    , m_machine(new Line("machine"))
    , m_doubts(new Line("doubts"))
    , m_error(new OutputView)
{
    setAccessibleName("Details of the selected result");
    m_error->setObjectName("error");
    m_error->setAccessibleName("Why it gave no result");
    QFont fixed = fixedFont();
    fixed.setPointSizeF(font().pointSizeF());
    m_error->setFont(fixed);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 5, 10, 5);
    layout->setSpacing(2);
    for (QWidget* part : std::initializer_list<QWidget*>{m_error, m_doubts, m_method, m_machine})
        layout->addWidget(part);
    hide();
    connect(m_error, &OutputView::lineChosen, &selection, [&selection](const QString& line) { Q_EMIT selection.leadFollowed({line}); });
    connect(&selection, &ResultSelection::changed, this, [this, &selection] { showEntry(selection.current()); });
}

void Details::showEntry(const Entry& entry)
{
    if (entry.row == nullptr) {
        hide();
        return;
    }
    const CaseResult& result = *entry.row->result;
    m_method->setWords(methodOf(entry), toneOf(result) == Tone::Bad ? Tone::Bad : Tone::Plain);
    m_machine->setWords(machineOf(result), Tone::Faint);
    QStringList doubts = entry.row->qualityWarnings + result.warnings;
    doubts.removeDuplicates();
    m_doubts->setWords(joined(doubts + result.assumptions, between), doubts.isEmpty() ? Tone::Faint : Tone::Doubtful, !doubts.isEmpty());

    constexpr qsizetype longest = 20000; // laying out more would be felt
    const QString whole = result.partial() ? QString() : result.error.trimmed();
    const QString error = whole.size() > longest ? whole.left(longest / 2) + "\n…\n" + whole.right(longest / 2) : whole;
    m_error->setVisible(!error.isEmpty());
    if (error != m_error->toPlainText()) {
        m_error->setPlainText(error);
        const auto lines = std::clamp<qsizetype>(error.count('\n') + 1 + (error.size() / 100), 1, 6);
        m_error->setFixedHeight((static_cast<int>(lines) * m_error->fontMetrics().lineSpacing()) + 14);
    }
    show();
}

} // namespace gpuci::views
