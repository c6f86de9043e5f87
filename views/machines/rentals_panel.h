#pragma once

#include "remote/cloud/reaper.h"
#include "views/common/background.h"

#include <QTimer>
#include <QWidget>

class QTreeWidget;

namespace gpuci::views {

/// The machines that are rented now, with what each has cost so far. It hides while there is none.
class RentalsPanel : public QWidget {
    Q_OBJECT

public:
    explicit RentalsPanel(QWidget* parent = nullptr);

    /// Terminates what a crashed run has left behind.
    void reapAbandoned();

Q_SIGNALS:
    void told(const QString& message);
    /// A machine may still be running, and costing money.
    void alarmed(const QString& message);

private:
    void refresh();
    void terminateSelected();
    void reap(const std::function<remote::Reaped(const std::stop_token&)>& work);

    QTreeWidget* m_list;
    QAction* m_terminate;
    QStringList m_terminated; ///< These stay in the ledger until their run notices.
    QTimer m_tick;
    Background m_reaping;
};

} // namespace gpuci::views
