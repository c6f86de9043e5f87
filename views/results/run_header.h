#pragma once

#include "views/results/selection.h"

#include <QSet>
#include <QWidget>

namespace gpuci::views {

class Banner;
class Line;

/// The run's outcome and where it came from, and a banner if any of its data is doubtful.
class RunHeader : public QWidget {
public:
    explicit RunHeader(Selection& selection);

    /// Comes before the digests of each new run.
    void expect(const QString& origin);

private:
    void showRun();
    void showDoubts();
    void chooseNextDoubt();

    Selection& m_selection;
    Line* m_headline;
    Line* m_facts;
    Banner* m_banner;
    QString m_origin;
    QString m_runId;
    QSet<QString> m_dismissed; ///< Rows whose doubts the user has closed the banner on.
};

} // namespace gpuci::views
