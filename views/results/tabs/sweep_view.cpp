#include "views/results/tabs/sweep_view.h"

#include "remote/text.h"

#include <QCheckBox>

namespace gpuci::views {

using Lines = SweepOptions::Lines;

SweepView::SweepView(ResultSelection& selection)
    : View("Sweep", selection)
    , m_quantity(addChooser("Value to plot"))
{
    addOption(new QLabel("by"));
    m_across = addChooser("Parameter along the x axis");
    m_up = addChooser("Second parameter, for a heat map");
    m_lines = addChooser("Lines", {"A line per GPU", "A line per variant", "A line for each"});
    m_logX = addSwitch("Log x", "A logarithmic axis for the parameter", false);
    m_logY = addSwitch("Log y", "A logarithmic scale for the values", false);

    connect(m_quantity, &QComboBox::textActivated, this, [this](const QString& name) { m_wishes.quantity = name; });
    connect(m_across, &QComboBox::textActivated, this, [this](const QString& name) { m_wishes.across = name; });
    connect(m_up, &QComboBox::textActivated, this, [this](const QString& name) { m_wishes.up = name; });
    connect(m_lines, &QComboBox::activated, this, [this](int index) { m_wishes.lines = static_cast<Lines>(index); });
    connect(m_logX, &QCheckBox::clicked, this, [this](bool on) { m_wishes.logX = on; });
    connect(m_logY, &QCheckBox::clicked, this, [this](bool on) { m_wishes.logY = on; });
    connect(&plot(), &Plot::clicked, &selection, &ResultSelection::chooseTarget);
}

void SweepView::forget()
{
    m_sweep.reset();
}

void SweepView::refresh(bool rebuild)
{
    Entry anchor = selection().current();
    // The rest of a sweep is worth seeing even if the selected case failed.
    if (anchor.figure == nullptr)
        for (const Entry& other : selection().summary()->sameBenchmark(anchor))
            if (!other.row->figures.empty() && (anchor.figure == nullptr || other.row->gpu == selection().current().row->gpu))
                anchor = {other.row, other.row->figures.data()};
    const std::pair subject(anchor.row->result->benchmark, anchor.metricName());
    if (std::exchange(m_swept, subject) != subject || rebuild || !m_sweep)
        m_sweep.emplace(selection().summary()->sameBenchmark(anchor));

    const bool usable = anchor.figure != nullptr && !m_sweep->dimensions().empty();
    for (QWidget* option : std::initializer_list<QWidget*>{m_quantity, m_across, m_up, m_lines, m_logX, m_logY})
        option->setEnabled(usable);
    if (usable)
        draw(sweepChart(*m_sweep, anchor, settleOptions(anchor), look()));
    else if (anchor.figure == nullptr)
        draw(unmeasured(*anchor.row));
    else
        draw(Chart::nothing(text("{} has nothing to sweep", subject.first),
            "Choose another benchmark, or give this one a matrix in gpuci.yml, such as matrix: {N: [1024, 4096, 16384]}"));
}

SweepOptions SweepView::settleOptions(const Entry& anchor)
{
    const auto offer = [](Chooser* chooser, const QStringList& choices, const QString& wish) {
        chooser->setChoices(choices, std::max<qsizetype>(choices.indexOf(wish), 0));
        return chooser->currentIndex();
    };
    const QStringList allFigures{anchor.metricName() == "time" ? "Time" : anchor.metricName(), "Bandwidth", "Compute", "Relative speed"};
    QStringList figures;
    std::vector<SweepQuantity> quantities;
    for (const SweepQuantity quantity : {SweepQuantity::Value, SweepQuantity::Bandwidth, SweepQuantity::Compute, SweepQuantity::Speed}) {
        if (m_sweep->has(quantity)) {
            figures << allFigures[static_cast<qsizetype>(quantity)];
            quantities.push_back(quantity);
        }
    }
    SweepOptions options{.quantity = quantities[static_cast<size_t>(offer(m_quantity, figures, m_wishes.quantity))]};

    QStringList names;
    for (const Dimension& dimension : m_sweep->dimensions())
        names << dimension.name;
    options.across = m_sweep->dimension(names.takeAt(offer(m_across, names, m_wishes.across)));
    QStringList seconds{"No heat map"};
    for (const QString& name : std::as_const(names))
        seconds << "Heat map with " + name;
    if (const int second = offer(m_up, seconds, m_wishes.up); second > 0)
        options.up = m_sweep->dimension(names[second - 1]);

    const bool severalGpus =
        std::ranges::any_of(m_sweep->entries(), [&](const Entry& each) { return each.figure && each.row->gpu != anchor.row->gpu; });
    const bool variants = names.contains("variant") || !severalGpus;
    options.lines = m_wishes.lines.value_or(variants && !names.isEmpty() ? Lines::Variants : Lines::Gpus);
    options.logX = m_wishes.logX.value_or(wantsLogAxis(*options.across));
    options.logY = m_wishes.logY.value_or(wantsLogAxis(*m_sweep, options.quantity));
    m_up->setEnabled(!names.isEmpty());
    m_lines->setCurrentIndex(static_cast<int>(options.lines));
    m_lines->setEnabled(options.up == nullptr);
    m_logX->setEnabled(options.up == nullptr && options.across->numeric);
    m_logX->setChecked(options.logX && m_logX->isEnabled());
    m_logY->setChecked(options.logY);
    return options;
}

} // namespace gpuci::views
