#pragma once

#include "views/results/selection.h"

#include <QSet>
#include <QWidget>

namespace gpuci::views {

class Banner;
class Line;

/// The run's outcome, where it came from, what is selected in it, and a banner if any of its data is doubtful.
class RunHeader : public QWidget {
public:
    explicit RunHeader(ResultSelection& selection);

    /// Comes before the digests of each new run.
    void expect(const QString& origin);

private:
    void showRun();
    void showWarnings();
    void chooseNextDoubt();

    ResultSelection& m_selection;
    Line* m_headline;
    Line* m_facts;
    Banner* m_settings;
    Banner* m_banner;
    QString m_origin;
    QString m_runId;
    QSet<QString> m_dismissed; ///< Rows whose doubts the user has closed the banner on.
};

} // namespace gpuci::views
