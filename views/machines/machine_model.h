#pragma once

#include "views/common/background.h"
#include "views/machines/dialog_prompter.h"
#include "views/machines/machine.h"

#include <QAbstractListModel>

namespace gpuci::views {

/// The project's machines, the user's own and `local`, each ticked or not, and probed in the background.
class MachineModel : public QAbstractListModel {
    Q_OBJECT

public:
    explicit MachineModel(std::shared_ptr<Questions> questions, QObject* parent = nullptr);

    /// A machine that is reached as before keeps what is known of it.
    void setMachines(const std::vector<Target>& ofProject, const std::vector<Target>& own);
    const Machine& machine(int row) const { return m_machines.at(static_cast<size_t>(row)); }
    /// -1 if there is none.
    int rowOf(const QString& name) const;

    QStringList ticked() const;
    /// Without a choice, those are ticked that the command line would use, but for rented ones.
    void setTicked(const std::optional<QStringList>& names);

    /// Probes it now, and may ask questions.
    void check(int row);
    /// A probe would disturb a measurement, so while this is on none runs.
    void hold(bool held);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

Q_SIGNALS:
    void tickedByUser();

private:
    void probeUnasked();
    void startProbe(int row, DialogPrompter::Asking asking);
    void setActivity(const QString& name, const QString& activity);
    void setProbe(const QString& name, Machine::Probe probe, std::vector<ProbeStep> steps = {});

    std::shared_ptr<Questions> m_questions;
    std::vector<Machine> m_machines;
    std::optional<QStringList> m_ticked;
    bool m_held = false;
    std::map<QString, Background> m_probes; ///< By name. None is removed, since that would wait for its thread.
};

} // namespace gpuci::views
