#pragma once

#include "views/plots/plot.h"
#include "views/results/controls.h"
#include "views/results/selection.h"

class QBoxLayout;
class QCheckBox;
class QSplitter;

namespace gpuci::views {

/// One tab: a row of options over a plot, and perhaps a table. It does no work while it is hidden.
class View : public QWidget {
    Q_OBJECT

public:
    View(const QString& name, Selection& selection);

    Plot& plot() const { return *m_plot; }
    QSplitter& splitter() const { return *m_splitter; }
    /// Puts these in the plot's menu, and as buttons at the end of the options.
    void offer(const QList<QAction*>& plotActions, bool buttons);
    /// Does now what was put off while it was hidden.
    void catchUp();

Q_SIGNALS:
    void redrawn();

protected:
    /// Only called when there are rows, unless worksWithoutRows(). `rebuild` means that the digest or the colours are new.
    virtual void refresh(bool rebuild) = 0;
    virtual bool worksWithoutRows() const { return false; }
    /// Drops whatever points into the digest, but for the chart.
    virtual void forget() { }

    void invalidate(bool rebuild = false);
    void draw(Chart chart);
    Look look() const { return {palette(), m_selection.styles}; }
    Selection& selection() const { return m_selection; }

    // Each of these options redraws the view when the user changes it.
    Chooser* addChooser(const QString& name, const QStringList& choices = {});
    QCheckBox* addSwitch(const QString& label, const QString& help, bool on);
    void addOption(QWidget* widget, int stretch = 0);

    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    Selection& m_selection;
    QBoxLayout* m_options;
    QSplitter* m_splitter;
    Plot* m_plot;
    bool m_stale = true;
    bool m_rebuild = true;
};

} // namespace gpuci::views
