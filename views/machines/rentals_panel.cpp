#include "views/machines/rentals_panel.h"

#include "remote/cloud/quote.h"
#include "remote/text.h"
#include "views/common/widgets.h"
#include "views/theme/icons.h"

#include <QHeaderView>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace gpuci::views {

RentalsPanel::RentalsPanel(QWidget* parent)
    : QWidget(parent)
    , m_list(new QTreeWidget)
    , m_terminate(makeAction(this, {"terminateRental", "Terminate…", icon("stop", Tone::Bad)}, [this] { terminateSelected(); }))
{
    m_list->setObjectName("rentals");
    m_list->setAccessibleName("Rented machines");
    m_list->setHeaderLabels({"Rented now", "An hour", "So far"});
    m_list->setRootIsDecorated(false);
    m_list->header()->setStretchLastSection(false);
    m_list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_list);
    layout->addWidget(buttonRow({m_terminate}, Qt::ToolButtonTextBesideIcon));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    connect(&m_tick, &QTimer::timeout, this, &RentalsPanel::refresh);
    m_tick.start(1000);
    hide();
}

void RentalsPanel::refresh()
{
    std::vector<remote::LiveRental> rentals = remote::recordedRentals();
    std::erase_if(rentals, [this](const remote::LiveRental& rental) { return m_terminated.contains(rental.name); });
    const QVariant selected = m_list->currentIndex().siblingAtColumn(0).data(Qt::UserRole);
    m_list->clear();
    for (const remote::LiveRental& rental : rentals) {
        auto* item = new QTreeWidgetItem(m_list,
            {text("{} ({})", rental.target, rental.abandoned ? "abandoned" : rental.provider), remote::dollars(rental.dollarsPerHour),
                remote::dollars(rental.dollarsSoFar())});
        item->setData(0, Qt::UserRole, rental.name);
        item->setToolTip(0,
            plainToolTip(text("{}: {} {}\nSince {}", rental.target, rental.provider,
                rental.instance.isEmpty() ? rental.name : rental.instance, rental.started.toLocalTime().toString("hh:mm"))));
        if (selected == rental.name || m_list->currentItem() == nullptr)
            m_list->setCurrentItem(item);
    }
    m_list->setFixedHeight(
        m_list->header()->sizeHint().height() + 4 + (std::min(4, m_list->topLevelItemCount()) * m_list->sizeHintForRow(0)));
    m_terminate->setEnabled(!m_reaping.busy());
    setHidden(rentals.empty());
}

void RentalsPanel::terminateSelected()
{
    const QTreeWidgetItem* item = m_list->currentItem();
    const QString name = item->data(0, Qt::UserRole).toString();
    confirm(this, text("Terminate {}?", item->text(0)), "The cases that it has not finished will fail.", "Terminate",
        [this, name] { reap([name](const std::stop_token& stop) { return remote::reap({.names = {name}}, stop); }); });
}

void RentalsPanel::reapAbandoned()
{
    reap(remote::reapAbandoned);
}

void RentalsPanel::reap(const std::function<remote::Reaped(const std::stop_token&)>& work)
{
    m_reaping.start(
        work,
        [this](const remote::Reaped& reaped) {
            QStringList ended;
            for (const remote::LiveRental& rental : reaped.ended) {
                ended << text("{} {}", rental.provider, rental.instance);
                m_terminated << rental.name;
            }
            if (!ended.isEmpty())
                Q_EMIT told(text("Terminated {}.", ended.join(", ")));
            if (!reaped.problems.isEmpty())
                Q_EMIT alarmed(reaped.problems.join('\n'));
            refresh();
        },
        [this](const QString& message) { Q_EMIT alarmed(message); });
    m_terminate->setEnabled(false);
}

} // namespace gpuci::views
