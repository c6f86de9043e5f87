#include "views/machines/import_dialog.h"

#include "views/common/widgets.h"

#include <QDialogButtonBox>
#include <QListWidget>
#include <QPushButton>
#include <QVBoxLayout>

namespace gpuci::views {

ImportDialog::ImportDialog(const QStringList& aliases, QWidget* parent)
    : QDialog(parent)
    , m_list(new QListWidget)
{
    setWindowTitle("Import Machines");
    m_list->setAccessibleName("Hosts");
    m_list->setSpacing(2);
    for (const QString& alias : aliases)
        (new QListWidgetItem(alias, m_list))->setCheckState(Qt::Unchecked);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* import = buttons->addButton("Import", QDialogButtonBox::AcceptRole);
    import->setObjectName("confirm");
    import->setEnabled(false);

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(plainLabel("Tick the hosts that have GPUs. Their users, keys and jump hosts keep coming from ~/.ssh/config."));
    layout->addWidget(m_list);
    layout->addWidget(buttons);
    resize(420, 380);
    connect(m_list, &QListWidget::itemChanged, this, [this, import] { import->setEnabled(!chosen().isEmpty()); });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

QStringList ImportDialog::chosen() const
{
    QStringList aliases;
    for (int row = 0; row < m_list->count(); ++row)
        if (m_list->item(row)->checkState() == Qt::Checked)
            aliases << m_list->item(row)->text();
    return aliases;
}

} // namespace gpuci::views
