#pragma once

#include "views/machines/machine_fields.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QTabWidget;

namespace gpuci::views {

class Banner;

/// Edits one target. Keys that it has no field for, and fields that were not touched, stay as they were written.
class MachineDialog : public QDialog {
    Q_OBJECT

public:
    /// The dialog stays open, and shows the message, if `save` throws InputError.
    using Save = std::function<void(const Node&)>;

    MachineDialog(const QString& title, Node machine, Save save, QWidget* parent);

    void accept() override;

private:
    struct Row {
        const MachineField* field;
        QWidget* editor;
        std::function<QString()> text;
        QString initial;
    };

    void addPage(MachinePage page, const QString& title);
    void addRow(const MachineField& field);
    void showWhatApplies();
    Provider provider() const;
    bool pageIsOn(MachinePage page) const;
    Node edited() const;

    Node m_machine;
    Save m_save;
    QTabWidget* m_tabs;
    QComboBox* m_provider;
    Provider m_initialProvider = Provider::Ssh;
    QLabel* m_note;
    Banner* m_problem;
    std::map<MachinePage, QFormLayout*> m_forms;
    std::map<MachinePage, QCheckBox*> m_switches;
    std::vector<Row> m_rows;
};

} // namespace gpuci::views
