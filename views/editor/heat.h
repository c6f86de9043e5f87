#pragma once

#include "core/result/profile.h"

#include <QWidget>
#include <map>

namespace gpuci::views {

class CodeEdit;
class Line;
class Table;

/// A profile's lines, each with its file's canonical path.
struct Heat {
    QString subject; ///< The case and its GPU.
    std::vector<HotLine> lines;
};

/// Puts a profile's shares into an editor's margin, and shows the SASS of the line that the cursor is on. It hides without any.
class HeatPane : public QWidget {
public:
    explicit HeatPane(CodeEdit& code);

    /// For one file. A line is found by its text, and has no heat once that is edited.
    void setHeat(Heat heat);

protected:
    void changeEvent(QEvent* event) override;

private:
    void place();
    void showCurrentLine();

    CodeEdit& m_code;
    Heat m_heat;
    std::map<int, const HotLine*> m_placed; ///< By the editor's lines.
    Line* m_title;
    Table* m_table;
};

} // namespace gpuci::views
