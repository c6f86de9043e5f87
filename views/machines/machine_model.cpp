#include "views/machines/machine_model.h"

namespace gpuci::views {

namespace {

using Origin = Machine::Origin;
using Probe = Machine::Probe;

} // namespace

MachineModel::MachineModel(std::shared_ptr<Questions> questions, QObject* parent)
    : QAbstractListModel(parent)
    , m_questions(std::move(questions))
{
}

void MachineModel::setMachines(const std::vector<Target>& ofProject, const std::vector<Target>& own)
{
    beginResetModel();
    std::vector<Machine> before = std::exchange(m_machines, {});
    for (const auto& [targets, origin] :
        {std::pair{ofProject, Origin::Project}, {own, Origin::Inventory}, {{Target::local()}, Origin::BuiltIn}})
        for (const Target& target : targets)
            if (rowOf(target.name) < 0)
                m_machines.push_back({target, origin});
    for (Machine& old : before) {
        if (const int row = rowOf(old.target.name); row >= 0 && machine(row).route() == old.route()) {
            m_machines[static_cast<size_t>(row)].probe = old.probe;
            m_machines[static_cast<size_t>(row)].steps = std::move(old.steps);
        } else {
            m_probes[old.target.name].drop();
        }
    }
    endResetModel();
    probeUnasked();
}

int MachineModel::rowOf(const QString& name) const
{
    const auto found = std::ranges::find_if(m_machines, [&](const Machine& each) { return each.target.name == name; });
    return found == m_machines.end() ? -1 : static_cast<int>(found - m_machines.begin());
}

QStringList MachineModel::ticked() const
{
    QStringList names;
    std::optional<Origin> first;
    for (const Machine& each : m_machines) {
        if (!first && !each.target.order)
            first = each.origin;
        if (m_ticked ? m_ticked->contains(each.target.name) : each.origin == first && !each.target.order)
            names << each.target.name;
    }
    return names;
}

void MachineModel::setTicked(const std::optional<QStringList>& names)
{
    m_ticked = names;
    if (!m_machines.empty())
        Q_EMIT dataChanged(index(0), index(rowCount() - 1), {Qt::CheckStateRole});
}

void MachineModel::check(int row)
{
    if (!m_held)
        startProbe(row, DialogPrompter::Asking::Allowed);
}

void MachineModel::hold(bool held)
{
    m_held = held;
    for (const Machine& each : m_machines) {
        // A run may have answered its question, or found it back on the network.
        const bool outdated = each.probesUnasked() && each.state().tone != Tone::Good && ticked().contains(each.target.name);
        if (held ? each.probe == Probe::Running : outdated) {
            m_probes[each.target.name].drop();
            setProbe(each.target.name, Probe::None);
        }
    }
    probeUnasked();
}

void MachineModel::probeUnasked()
{
    for (int row = 0; row < rowCount() && !m_held; ++row)
        if (machine(row).probe == Probe::None && machine(row).probesUnasked())
            startProbe(row, DialogPrompter::Asking::Never);
}

void MachineModel::startProbe(int row, DialogPrompter::Asking asking)
{
    using Found = std::pair<Probe, std::vector<ProbeStep>>;
    const Target target = machine(row).target;
    setProbe(target.name, Probe::Running);
    m_probes[target.name].start(
        [this, target, asking, questions = m_questions](const std::stop_token& stop) {
            DialogPrompter prompter(questions, stop, asking);
            const auto report = [&](const QString& activity) {
                QMetaObject::invokeMethod(
                    this, [this, name = target.name, activity] { setActivity(name, activity); }, Qt::QueuedConnection);
            };
            // With programs among them, a machine without any GPU toolchain is not a failure.
            auto steps = probe(target, allBackends(), prompter, false, stop, report);
            const bool stuck = prompter.leftUnanswered() && std::ranges::count(steps, ProbeStep::State::Failed, &ProbeStep::state) > 0;
            return stuck ? Found{Probe::Unanswered, {}} : Found{Probe::Done, steps};
        },
        [this, target](Found found) { setProbe(target.name, found.first, std::move(found.second)); },
        [this, target](const QString& error) { setProbe(target.name, Probe::Done, {{"probe", ProbeStep::State::Failed, error}}); });
}

void MachineModel::setActivity(const QString& name, const QString& activity)
{
    if (const int row = rowOf(name); row >= 0) {
        m_machines[static_cast<size_t>(row)].activity = activity;
        Q_EMIT dataChanged(index(row), index(row));
    }
}

void MachineModel::setProbe(const QString& name, Probe probe, std::vector<ProbeStep> steps)
{
    const int row = rowOf(name);
    Machine& changed = m_machines.at(static_cast<size_t>(row));
    changed.probe = probe;
    changed.activity.clear();
    changed.steps = std::move(steps);
    Q_EMIT dataChanged(index(row), index(row));
}

int MachineModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_machines.size());
}

QVariant MachineModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Machine& shown = machine(index.row());
    switch (role) {
    case Qt::DisplayRole: return shown.target.name;
    case Qt::CheckStateRole: return ticked().contains(shown.target.name) ? Qt::Checked : Qt::Unchecked;
    case Qt::ToolTipRole: return plainToolTip(text("{}: {}\n{}", shown.target.name, shown.state().words, shown.summary()));
    case Qt::AccessibleDescriptionRole: return text("{}. {}", shown.state().words, shown.summary());
    default: return {};
    }
}

bool MachineModel::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (!index.isValid() || role != Qt::CheckStateRole)
        return false;
    QStringList names = ticked();
    names.removeAll(machine(index.row()).target.name);
    if (value.toInt() == Qt::Checked)
        names << machine(index.row()).target.name;
    setTicked(names);
    Q_EMIT tickedByUser();
    return true;
}

Qt::ItemFlags MachineModel::flags(const QModelIndex& index) const
{
    return QAbstractListModel::flags(index) | (index.isValid() ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

} // namespace gpuci::views
