#pragma once

#include "views/machines/machine_model.h"

#include <QStyledItemDelegate>

namespace gpuci::views {

/// Two lines for each machine: its name, tags and state, and then its summary.
class MachineDelegate : public QStyledItemDelegate {
public:
    explicit MachineDelegate(MachineModel* model);

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    const MachineModel* m_model;
};

} // namespace gpuci::views
