#include "views/editor/heat.h"

#include "core/analysis/hot_lines.h"
#include "core/analysis/stalls.h"
#include "core/format/units.h"
#include "core/format/wording.h"
#include "remote/text.h"
#include "views/editor/code_edit.h"
#include "views/results/controls.h"
#include "views/results/table.h"

#include <QEvent>
#include <QVBoxLayout>

namespace gpuci::views {

HeatPane::HeatPane(CodeEdit& code)
    : m_code(code)
    , m_title(new Line("heatTitle"))
    , m_table(new Table("SASS"))
{
    setObjectName("heatPane");
    m_title->allowTwoLines();
    m_title->setContentsMargins(8, 4, 8, 4);
    m_table->setObjectName("sassTable");
    m_table->setSortingEnabled(false);
    m_table->setPlaceholder("Put the cursor on a line with a share to see its SASS.");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_title);
    layout->addWidget(m_table, 1);
    // Later, because Scintilla's margins must not change while it reports an edit.
    connect(&code, &CodeEdit::textChanged, this, &HeatPane::place, Qt::QueuedConnection);
    connect(&code, &CodeEdit::cursorPositionChanged, this, &HeatPane::showCurrentLine);
    hide();
}

void HeatPane::setHeat(Heat heat)
{
    m_table->setTable(0, {});
    m_heat = std::move(heat);
    place();
}

void HeatPane::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        showCurrentLine();
}

void HeatPane::place()
{
    if (m_heat.lines.empty() && m_placed.empty())
        return;
    std::vector<HotLine> present;
    for (int line = 1; !m_heat.lines.empty() && line <= m_code.lines(); ++line)
        present.push_back({m_heat.lines.front().file, line, 0, quotedLine(m_code.text(line - 1))});
    const std::vector<const HotLine*> found = counterpartsOf(m_heat.lines, present);
    std::map<int, double> shares;
    m_placed.clear();
    for (size_t i = 0; i < found.size(); ++i) {
        const HotLine& hot = m_heat.lines[i];
        // A private file's text is not known, so its lines are only trusted until it is edited.
        if (found[i] != nullptr && (hot.source.isEmpty() ? !m_code.isModified() : found[i]->source == hot.source)) {
            m_placed[found[i]->line] = &hot;
            shares[found[i]->line] = hot.share;
        }
    }
    m_code.setShares(shares);
    setVisible(!m_placed.empty());
    showCurrentLine();
}

void HeatPane::showCurrentLine()
{
    const auto found = m_placed.find(m_code.currentLine());
    if (found == m_placed.end()) {
        m_title->setWords(text("Stall samples of {}", m_heat.subject), Tone::Faint);
        m_table->setTable(0, {});
        return;
    }
    const HotLine* hot = found->second;
    m_title->setWords(joined({text("Line {}: {} of the stall samples of {}.", found->first, formatShare(hot->share), m_heat.subject),
                                 stallWords(hot->stall).help},
        " "));
    const auto share = [hot, colour = toneColour(Tone::Bad, palette())](size_t item) {
        const double own = hot->instructions[item].share;
        return own >= 0.0005 ? Cell{.text = formatShare(own), .bar = own / hot->share, .swatch = {colour}} : Cell();
    };
    m_table->setTable(hot->instructions.size(),
        {{"SASS", Column::Kind::Name, [hot](size_t item) { return Cell{hot->instructions[item].text}; }},
            {"Samples", Column::Kind::Bar, share, "The instruction's share of the whole kernel's stall samples."}});
    const auto hottest = std::ranges::max_element(hot->instructions, {}, [](const auto& each) { return each.share; });
    m_table->scrollTo(m_table->model()->index(static_cast<int>(hottest - hot->instructions.begin()), 0), Table::PositionAtCenter);
}

} // namespace gpuci::views
