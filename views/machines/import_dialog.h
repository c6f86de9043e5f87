#pragma once

#include <QDialog>

class QListWidget;

namespace gpuci::views {

/// Offers the hosts of an ssh_config. None is ticked at first, since each that is imported gets probed.
class ImportDialog : public QDialog {
    Q_OBJECT

public:
    ImportDialog(const QStringList& aliases, QWidget* parent);

    QStringList chosen() const;

private:
    QListWidget* m_list;
};

} // namespace gpuci::views
