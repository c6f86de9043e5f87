#pragma once

#include <QAction>
#include <functional>

namespace gpuci::views {

class Banner;
class Plot;

/// Reset Zoom, Copy Plot and Save Plot, for whichever plot shows.
class PlotActions {
public:
    /// `showing` gives null while none does.
    explicit PlotActions(std::function<Plot*()> showing)
        : m_showing(std::move(showing))
    {
    }

    /// Makes the actions, which `owner` keeps. A plot that cannot be saved is reported in `trouble`.
    void addTo(QWidget* owner, Banner* trouble);
    const QList<QAction*>& all() const { return m_actions; }
    /// Whenever a plot comes or goes.
    void enable() const;
    /// Throws InputError if it cannot.
    void save(const QString& path) const;

private:
    void askWhereToSave(QString title, QWidget* owner, Banner* trouble) const;

    std::function<Plot*()> m_showing;
    QList<QAction*> m_actions;
};

} // namespace gpuci::views
